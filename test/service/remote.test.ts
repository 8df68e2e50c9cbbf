import { existsSync, readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { InvalidWorkflow } from '../../src/client/stepwell.ts';
import { connect } from '../../src/evals/connect.ts';
import { docx, partOf } from '../transforms/office-files.ts';
import { all, heldReply, useServed, workflows } from './served.ts';

const uiUrl = 'http://127.0.0.1:8233';
const served = useServed({
  server: { apiKey: 'api-key', codecKey: 'codec-key', publicUrl: 'https://stepwell.example.com' },
  config: { Temporal: { UiUrl: uiUrl }, Secrets: ['TOKEN'] },
  env: { TOKEN: 'never-shown' },
});
const { stepwell, raw, call } = served;

describe('the API key', () => {
  test('is needed by every route but the health check', async () => {
    const { paths } = (await call('GET /openapi.json')).body;
    const lines = Object.entries(paths).flatMap(([path, methods]) =>
      Object.keys(methods).map((method) => `${method.toUpperCase()} ${path.replace(/\{\w+\}/g, 'x')}`),
    );
    const open = [];
    for (const line of [...lines, 'POST /mcp', 'GET /openapi.json', 'GET /', 'GET /v1/nothing', 'GET /%761/runs']) {
      for (const headers of [{}, { authorization: 'Bearer api-ke' }, { authorization: 'Bearer codec-key' }])
        if ((await raw(line, headers)).status !== 401) open.push(line);
    }
    expect(new Set(open)).toEqual(new Set(['GET /healthz']));
    expect(lines.length).toBeGreaterThan(20);
  });

  test.skipIf(!existsSync('dist/console/index.html'))("is asked for by the console's page, at any path", async () => {
    const { status, body, headers } = await raw('GET /runs/run_1', { accept: 'text/html' });
    expect([status, body]).toEqual([401, readFileSync('dist/console/index.html', 'utf8')]);
    expect(headers['content-security-policy']).toContain("default-src 'self'");
    expect((await raw(`GET ${/src="([^"]+)"/.exec(body)[1]}`)).status).toBe(200);
    expect((await raw('GET /../index.js')).status).toBeGreaterThanOrEqual(400);
  });

  test("works through a proxy's address", async () => {
    const headers = { host: 'stepwell.example.com', origin: 'https://stepwell.example.com' };
    expect((await raw('GET /v1/runs', { ...headers, authorization: 'bearer api-key' })).status).toBe(200);
  });

  test.each([
    [undefined, 'needs its API key. Check STEPWELL_API_KEY'],
    ['api-ke', 'did not accept the API key. Check STEPWELL_API_KEY'],
  ])('is refused as unauthorized when it is %s', async (apiKey, why) => {
    const refusal = { code: 'unauthorized', message: expect.stringContaining(why) };
    await expect((await connect({ url: served.url, apiKey })).runs.list()).rejects.toMatchObject(refusal);
  });
});

describe('the codec endpoint', () => {
  const post = (path, origin) =>
    raw(`POST ${path}`, { origin, 'content-type': 'application/json' }, '{"payloads":[{"data":"MQ=="}]}');

  test("takes its own key, from the Temporal UI's pages only", async () => {
    const allowed = await post('/codec/codec-key/decode', 'http://localhost:8233');
    expect([allowed.status, allowed.headers['access-control-allow-origin']]).toEqual([200, 'http://localhost:8233']);
    expect((await raw('OPTIONS /codec/codec-key/decode', { origin: uiUrl })).status).toBe(204);
    expect((await post('/codec/wrong/decode', uiUrl)).status).toBe(401);
    expect((await post('/codec/codec-key/decode', 'http://127.0.0.1:9999')).status).toBe(403);
    expect((await raw('GET /v1/runs', { origin: uiUrl, authorization: 'Bearer api-key' })).status).toBe(403);
  });
});

describe('the remote client', () => {
  test('reads what the local one reads', async () => {
    const { id } = await (await served.remote.runs.start('Approve')).result();
    const read = async (client) => ({
      run: await client.runs.get(id).read(),
      events: await all(client.runs.get(id).events({ after: 1 })),
      followed: await all(client.runs.get(id).events({ follow: true })),
      runs: await client.runs.list({ workflow: 'Approve', status: 'waiting' }),
      waits: await client.waits.list(),
      workflows: new Set(await client.workflows.list()),
      workflow: await client.workflows.get('Approve'),
      settings: (await client.deployment()).settings,
      health: await client.health(),
      hasWorker: await (await client.attach()).hasWorker(),
    });
    const remote = await read(served.remote);
    expect(remote).toEqual(await read(stepwell.client));
    expect(JSON.stringify(remote)).not.toContain('never-shown');
  });

  test('takes a run through its life', async () => {
    const { runs } = served.remote;
    const options = { input: { Count: 1 }, start: false, tags: ['a'], idempotencyKey: 'clé 鍵' };
    const run = await runs.start('Echo', options);
    expect((await stepwell.client.runs.start('Echo', options)).id).toBe(run.id);
    await run.update({ fields: { Count: '2' } });
    await run.start();
    expect(await run.result()).toMatchObject({ output: { Count: 2 }, tags: ['a'] });
    expect((await (await run.rerun({ from: 'Sent' })).result()).output).toEqual({ Count: 2 });
    await run.send({ input: { Count: 3 } });
    expect((await run.result()).output).toEqual({ Count: 3 });
    await run.delete();
    await expect(run.read()).rejects.toMatchObject({ name: 'Refusal', code: 'not_found' });
  });

  test('refuses as the local one does', async () => {
    const run = await served.remote.runs.start('Approve');
    await run.result();
    await expect(run.answer(null)).rejects.toMatchObject({
      code: 'invalid_answer',
      problems: [{ code: 'type_mismatch' }],
    });
    await run.decline();
    await expect(run.answer({ Approved: true })).rejects.toMatchObject({ code: 'already_answered' });
    await expect(served.remote.workflows.push({ file: 'a.yaml', text: 'a: 1' })).rejects.toBeInstanceOf(
      InvalidWorkflow,
    );
    await expect(served.remote.runs.start('Echo', { allowHosts: ['127.0.0.1'] })).rejects.toThrow('AllowHosts');
    await expect(served.remote.runs.get('a/../../workflows').read()).rejects.toThrow('no run "a/../../workflows"');
  });

  test('sends a file with its callees and templates, and downloads what the run wrote', async () => {
    stepwell.write('project/forms/letter.docx', docx(['Dear {name}']));
    stepwell.write('project/unrelated.yaml', workflows.chat.replace('Chat', 'Unrelated'));
    stepwell.write('project/inner.yaml', workflows.sheet.replace('name: sheet', 'name: inner'));
    const outer = stepwell.write(
      'project/outer.yaml',
      `name: outer
triggerMethods: [{ type: api }]
inputs: [{ name: table, type: file }]
steps:
  - { name: rows, type: action.invoke-workflow, with: { workflow: inner, input: { table: "{{ input.table }}" } } }
  - name: letter
    type: transform.template
    with: { template: forms/letter.docx, data: { name: "{{ steps.rows.output.rows[0].name }}" } }
`,
    );
    const { remote } = served;
    const files = { table: { filename: 'names.csv', bytes: Buffer.from('name,age\nTester,3\n') } };
    const handle = await remote.runs.start(await remote.workflows.stage(outer), { files });
    const run = await handle.result();
    expect(run.error).toBeNull();
    const { bytes, ...info } = await handle.file(run.files[0].fileId);
    expect(info).toEqual(run.files[0]);
    expect(partOf(bytes, 'word/document.xml')).toContain('Tester');
    expect((await handle.file('input/names.csv')).bytes).toEqual(files.table.bytes);
    await expect(remote.workflows.get('outer')).rejects.toMatchObject({ code: 'not_found' });
    expect((await remote.workflows.push(outer)).map(({ name }) => name)).toEqual(['outer', 'inner']);
  });

  test('follows a run across a restart of the server', async () => {
    // The end of a piece is held back while it could be the start of a secret, so the first must be long.
    const first = 'Hello. '.repeat(100);
    const { reply, release } = heldReply(first, 'Goodbye.');
    stepwell.model.replies(reply);
    const run = await served.remote.runs.start('Chat', { input: { Prompt: 'Hi' } });
    const result = run.result();
    const events = [];
    for await (const event of run.events({ follow: true, deltas: true })) {
      events.push(event);
      if (!event.text || events.filter(({ text }) => text).length > 1) continue;
      await served.app.close();
      release();
      await served.listen(Number(new URL(served.url).port));
    }
    expect(events.map(({ text = '' }) => text).join('')).toBe(`${first}Goodbye.`);
    expect(events.filter(({ seq }) => seq)).toEqual(await stepwell.events(run));
    expect((await result).output).toEqual({ Content: `${first}Goodbye.` });
  });
});
