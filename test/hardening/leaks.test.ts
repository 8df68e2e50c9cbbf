import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterEach, expect, test, vi } from 'vitest';
import { defineTool } from '../../src/plan/define-tool.ts';
import { onBothDatabases, tablesHolding } from '../engine/databases.ts';
import { flow } from '../engine/scenarios.ts';
import { historyOf, otherQueue, withOtherWorker } from '../engine/temporal.ts';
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

function serveEchoes(sw) {
  const echoes = (header) => ({ header, link: `/?t=${encodeURIComponent(header)}`, basic: btoa(header) });
  const path = `/${encodeURIComponent(token)}.png`;
  sw.http.on('/echo', ({ headers }) => echoes(headers.authorization));
  sw.http.on('/deny', ({ headers }) => new Reply(403, echoes(headers.authorization)));
  sw.http.on('/page', new Reply(200, `<p>Your key is ${token}.</p>`, { 'content-type': 'text/html' }));
  sw.http.on('/moved', new Reply(302, '', { location: path }));
  sw.http.on(path, new Reply(200, `signed with ${token}`, { 'content-type': 'image/png' }));
}

const traces = ['5ecret', btoa(`Bearer ${token}`).slice(12, 28)];
const bytesOf = (events) => events.map((event) => Buffer.from(event.constructor.encode(event).finish())).join();

/** SQLite's files are searched whole too, which finds what was written and then changed. */
function filesOf({ config: { home } }) {
  const entries = existsSync(home) ? readdirSync(home, { recursive: true, withFileTypes: true }) : [];
  return entries
    .filter((entry) => entry.isFile())
    .map((entry) => readFileSync(join(entry.parentPath, entry.name), 'latin1'));
}

/** Where the secret is found. Payloads too large for history are in the tables. */
async function leaksOf(sw, run, ...more) {
  const history = bytesOf(await historyOf(sw, run));
  expect(history).toContain('[redacted]');
  expect(await tablesHolding(sw, '[redacted]')).toEqual(expect.arrayContaining(['calls', 'events']));
  const places = {
    history,
    files: filesOf(sw),
    run,
    events: await sw.events(run),
    model: sw.model.requests,
    log: log.mock.calls.join(),
    more,
  };
  const leaking = Object.keys(places).filter((name) =>
    traces.some((trace) => JSON.stringify(places[name]).includes(trace)),
  );
  return [...leaking, ...(await tablesHolding(sw, ...traces))];
}

onBothDatabases((database) => {
  const sw = useStepwell({
    env: { TOKEN: token },
    config: async () => ({ Database: await database(), Secrets: ['TOKEN'], McpServers: { odd: server } }),
    worker: { tools: [sign] },
  });

  test('a secret that every kind of tool echoes, and a model streams, leaves no trace', async () => {
    serveEchoes(sw);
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
    expect(await leaksOf(sw, run, streamed)).toEqual([]);
  });

  test("a secret in a pipeline's requests, script, workbook and failure leaves no trace", async () => {
    serveEchoes(sw);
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
    expect(await leaksOf(sw, run)).toEqual([]);
  });

  test("a secret that someone else's activity gives is only in the history, where its worker put it", async () => {
    const activities = {
      tell: async () => ({ token }),
      deny: () => Promise.reject(new Error(`${token} has expired`)),
    };
    sw.model.replies({ calls: [['tell'], ['deny']] }, 'Done');
    const workflow = {
      Workflow: 'Foreign',
      Triggers: [{ New: 'Start' }],
      Operations: Object.keys(activities).map((Tool) => ({ Tool, Locator: `activity://${otherQueue(sw)}/${Tool}` })),
      Steps: [{ ModelCall: 'Choose', Operations: Object.keys(activities) }, 'ExecuteModelToolCall', 'DeliverResults'],
    };
    const run = await withOtherWorker(sw, activities, sw.run(workflow));
    expect(sw.model.requests[1].all).toMatch(/"token":"\[redacted]".*\[redacted] has expired/s);
    expect(await leaksOf(sw, run)).toEqual(['history']);
  });

  test('a deleted run leaves nothing in any table', async () => {
    const note = 'marigold';
    const large = `${note} `.repeat(2000);
    sw.model.replies(large);
    const workflow = flow(`
Operations: [{ Tool: Write, Locator: 'embedded://writeMemory' }, { Tool: Echo, Locator: 'activity://${otherQueue(sw)}/echo' }]
Hooks: [{ Hook: H, On: WaitRaised, Steps: [{ ModelCall: T }] }]
Steps:
  - { ExecuteTool: E, Operations: [Echo], Input: { text: { Field: Trigger.large } } }
  - { ExecuteTool: N, Operations: [Write] , Input: { key: k, text: { Field: E.text } } }
  - { ModelCall: M }
  - { Wait: W, Question: "{{ M.Content }}" }`);
    const request = { input: { large }, files: { doc: { filename: 'a.txt', bytes: Buffer.from(note) } } };
    const { id } = await withOtherWorker(sw, { echo: async (input) => input }, sw.run(workflow, request));
    await sw.worker.drained();
    const used = 'blobs calls events files hooks memories memory_terms messages runs waits';
    expect(await tablesHolding(sw, note, id)).toEqual(expect.arrayContaining(used.split(' ')));

    await sw.client.runs.get(id).delete();
    expect(await tablesHolding(sw, note, id)).toEqual([]);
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
});
