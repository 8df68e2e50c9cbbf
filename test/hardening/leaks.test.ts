import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterEach, expect, test, vi } from 'vitest';
import { defineTool } from '../../src/plan/define-tool.ts';
import { flow } from '../engine/scenarios.ts';
import { temporalOf } from '../engine/temporal.ts';
import { Reply, useStepwell } from '../support/stepwell.ts';

const token = 'tok_5ecret/Value+42';
const log = vi.spyOn(process.stderr, 'write');
afterEach(() => log.mockClear());

const sign = defineTool({ name: 'sign', description: 'Signs.', run: (_, { secret }) => ({ with: secret('TOKEN') }) });
const server = {
  Command: process.execPath,
  Args: [join(import.meta.dirname, 'odd-server.mjs')],
  Env: { TOKEN: { Secret: 'TOKEN' } },
};
const sw = useStepwell({
  env: { TOKEN: token },
  config: { Secrets: ['TOKEN'], McpServers: { odd: server } },
  worker: { tools: [sign] },
});

function serveEchoes() {
  const echoes = (header) => ({ header, link: `/?t=${encodeURIComponent(header)}`, basic: btoa(header) });
  const path = `/${encodeURIComponent(token)}.png`;
  sw.http.on('/echo', ({ headers }) => echoes(headers.authorization));
  sw.http.on('/deny', ({ headers }) => new Reply(403, echoes(headers.authorization)));
  sw.http.on('/page', new Reply(200, `<p>Your key is ${token}.</p>`, { 'content-type': 'text/html' }));
  sw.http.on('/moved', new Reply(302, '', { location: path }));
  sw.http.on(path, new Reply(200, `signed with ${token}`, { 'content-type': 'image/png' }));
}

/** Payloads too large for history are in the store, whose files are searched whole. */
async function expectNoTrace(run, ...more) {
  const { events } = await (await temporalOf(sw)).workflow.getHandle(run.id).fetchHistory();
  const history = events.map((event) => Buffer.from(event.constructor.encode(event).finish()).toString()).join();
  const stored = readdirSync(sw.config.home, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => readFileSync(join(entry.parentPath, entry.name), 'latin1'))
    .join();
  const places = {
    history,
    stored,
    run,
    events: await sw.events(run),
    model: sw.model.requests,
    log: log.mock.calls.join(),
    more,
  };
  expect([history, stored].map((text) => text.includes('[redacted]'))).toEqual([true, true]);
  const traces = ['5ecret', btoa(`Bearer ${token}`).slice(12, 28)];
  const leaking = Object.entries(places).filter(([, place]) =>
    traces.some((trace) => JSON.stringify(place).includes(trace)),
  );
  expect(leaking.map(([name]) => name)).toEqual([]);
}

test('a secret that every kind of tool echoes, and a model streams, leaves no trace', async () => {
  serveEchoes();
  const calls = [
    ['Echo'],
    ['Deny'],
    ['Moved'],
    ['Page', { url: `${sw.http.url}/page` }],
    ['Invite', { email: 'a@b.example' }],
    ['Sign'],
  ];
  async function* slowly() {
    for (const piece of ['Use tok_5ec', 'ret/Val', 'ue+42 today']) yield await sleep(60, piece);
  }
  sw.model.replies({ calls }, { pieces: slowly() });
  const Headers = { Authorization: { Secret: 'TOKEN', Prefix: 'Bearer ' } };
  const handle = await sw.begin(
    {
      Workflow: 'Leaky',
      Triggers: [{ New: 'Start' }],
      Operations: [
        ...['Echo', 'Deny', 'Moved'].map((Tool) => ({ Tool, Locator: `$HTTP/${Tool.toLowerCase()}`, Headers })),
        { Tool: 'Page', Locator: 'embedded://fetchPage' },
        { Tool: 'Invite', Locator: 'mcp://odd/invite' },
        { Tool: 'Sign', Locator: 'module://sign' },
      ],
      Steps: [
        { ModelCall: 'Choose', Operations: calls.map(([name]) => name) },
        'ExecuteModelToolCall',
        'DeliverResults',
      ],
    },
    { input: { Prompt: 'Try them all.' }, allowHosts: ['127.0.0.1'] },
  );
  let streamed = '';
  for await (const event of handle.events({ follow: true, deltas: true })) {
    if (event.type === 'model.delta') streamed += event.text;
    if (event.type === 'turn.completed') break;
  }
  const run = await handle.result();

  expect([streamed, run.output.Content]).toEqual(['Use [redacted] today', 'Use [redacted] today']);
  expect(sw.http.to('/echo')[0].headers.authorization).toBe(`Bearer ${token}`);
  const [first, second] = sw.model.requests;
  expect(first.tools.slice(-2).map((tool) => tool.function)).toMatchObject([
    { parameters: { required: ['email'], properties: { email: { description: expect.stringContaining('(?!') } } } },
    { description: 'Signs.' },
  ]);
  const results = second.messages.filter(({ role }) => role === 'tool').map(({ content }) => content);
  expect(results).toEqual(calls.map(() => expect.stringContaining('redacted')));
  expect(run.files.map(({ filename }) => filename).sort()).toEqual(['[redacted].png', 'receipt.txt']);
  await expectNoTrace(run, streamed);
});

test("a secret in a pipeline's requests, script, workbook and failure leaves no trace", async () => {
  serveEchoes();
  const headers = { Authorization: 'Bearer {{ env.TOKEN }}' };
  const script = (name, body) => ({
    name,
    type: 'transform.script',
    with: { inputs: { key: '{{ env.TOKEN }}' }, function: `function script(key: string): string { ${body} }` },
  });
  const steps = [
    { name: 'echo', type: 'action.http', with: { url: '$HTTP/echo', headers } },
    { name: 'moved', type: 'action.http', with: { url: '$HTTP/moved', headers } },
    { name: 'page', type: 'action.website-reader', with: { url: '$HTTP/page?key={{ env.TOKEN | url_encode }}' } },
    script('signed', 'return key;'),
    {
      name: 'book',
      type: 'transform.json-to-xlsx',
      with: { columns: [{ key: 'header' }], rows: ['{{ steps.echo.output.body }}'] },
    },
    {
      ...script('failing', "throw new Error('.'.repeat(1990) + key);"),
      dependsOn: ['moved', 'page', 'signed', 'book'],
    },
  ];
  const run = await sw.run({ name: 'leaky', steps });
  expect(run.error).toMatchObject({ step: 'failing' });
  await expectNoTrace(run);
});

test("a run reads neither another's memory nor its files", async () => {
  const using = (tool, Input) =>
    flow(
      JSON.stringify({
        Operations: [{ Tool: 'It', Locator: `embedded://${tool}` }],
        Steps: [{ ExecuteTool: 'Use', Operations: ['It'], Input }],
      }),
    );
  const [, { output: book }] = await Promise.all([
    sw.run(using('writeMemory', { key: 'plan', text: 'a surprise party' })),
    sw.run(using('transform.json-to-xlsx', { columns: [{ key: 'a' }], rows: [{ a: 1 }] })),
  ]);
  const references = [{ fileId: book.fileId }, { $fileId: book.fileId }, { $file: `output/${book.filename}` }];
  const [read, ...opened] = await Promise.all([
    sw.run(using('readMemory', { query: 'surprise party' })),
    ...references.map((input) => sw.run(using('transform.xlsx-to-json', { input }))),
  ]);
  expect(read.output.Entries).toEqual([]);
  expect(opened.map(({ error }) => error.code)).toEqual(references.map(() => 'file_not_found'));
});
