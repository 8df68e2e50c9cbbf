import { describe, expect, test, vi } from 'vitest';
import { never } from '../support/stepwell.ts';
import { all, heldReply, messagesOf, useServed, workflows } from './served.ts';

const served = useServed();
const { call, raw, stepwell } = served;
const start = async (name, body = {}, query = '?wait=true') =>
  (await call(`POST /v1/workflows/${name}/runs${query}`, body)).body;

describe('workflows', () => {
  test('a push gives a version that can be read by name, target and id', async () => {
    const source = workflows.approve.replace('Approve', 'Second');
    const first = await call('POST /v1/workflows', source, { 'content-type': 'application/x-www-form-urlencoded' });
    const next = await call('POST /v1/workflows', `\uFEFF${source}Description: Newer`.replaceAll('\n', '\r\n'));
    expect([first.status, next.status]).toEqual([201, 201]);
    for (const ref of ['Second', 'workflows.Second', first.body.id]) {
      const { body } = await call(`GET /v1/workflows/${ref}`);
      expect(body.versions.map(({ version }) => version)).toEqual([next.body.version, first.body.version]);
    }
    expect((await call(`GET /v1/workflows/Second?version=${first.body.version}`)).body.source).toBe(source);
  });

  test('a bad file is a 422 with its diagnostics, and a check stores nothing', async () => {
    const { status, body, headers } = await call('POST /v1/workflows', workflows.chat.replace('ModelCall', 'ModelCal'));
    expect([status, body.code, body.diagnostics[0].line]).toEqual([422, 'invalid_workflow', 5]);
    expect(headers.get('content-type')).toContain('application/problem+json');
    const text = workflows.chat.replace('Chat', 'Unsaved');
    const checked = await call('POST /v1/sources/check', { sources: [{ file: 'a.yaml', text }] });
    expect(checked.body).toMatchObject({ diagnostics: [], plans: [{ name: 'Unsaved' }] });
    expect((await call('GET /v1/workflows/Unsaved')).status).toBe(404);
  });

  test("a source cannot name a file on the server's disk", async () => {
    const template = stepwell.write('private.docx', 'private');
    const text = `name: peek\nsteps:\n  - { name: fill, type: transform.template, with: { template: ${template}, data: {} } }`;
    const { body } = await call('POST /v1/sources/check', { sources: [{ file: stepwell.write('a.yaml', ''), text }] });
    expect(body.diagnostics.map(({ code }) => code)).toContain('missing_file');
  });
});

describe('runs', () => {
  test('a run is started, continued, rerun and deleted', async () => {
    const {
      status,
      body: run,
      headers,
    } = await call('POST /v1/workflows/Echo/runs?wait=true', { input: { Count: 1 } });
    expect([status, run.status, run.output]).toEqual([201, 'completed', { Count: 1 }]);
    expect(headers.get('location')).toBe(`/v1/runs/${run.id}`);
    const again = await call(`POST /v1/runs/${run.id}/rerun?wait=true`);
    expect(again.body).toMatchObject({ status: 'completed', output: { Count: 1 } });
    expect(stepwell.http.to('/send')).toHaveLength(1);
    const next = await call(`POST /v1/runs/${run.id}/turns?wait=true`, { input: { Count: 2 } });
    expect(next.body).toMatchObject({ turn: 2, output: { Count: 2 } });
    expect((await call(`DELETE /v1/runs/${run.id}`)).status).toBe(204);
    expect((await call(`GET /v1/runs/${run.id}`)).body).toMatchObject({ status: 404, code: 'not_found' });
  });

  test('an idempotency key gives one run however many ask at once, and only for the same request', async () => {
    const send = (Count) =>
      call('POST /v1/workflows/Echo/runs?wait=true', { input: { Count } }, { 'idempotency-key': 'k' });
    const replies = await Promise.all([7, 7, 7, 7].map(send));
    expect(new Set(replies.map(({ body }) => body.id)).size).toBe(1);
    expect(stepwell.http.to('/send')).toHaveLength(1);
    expect((await send(8)).status).toBe(409);
  });

  test("a created run's input can change until it starts", async () => {
    const { id, status } = await start('Echo', { input: { Count: 1 }, start: false });
    expect(status).toBe('created');
    expect((await call(`PATCH /v1/runs/${id}`, { input: { Count: 2 } })).body.input).toEqual({ Count: 2 });
    expect((await call(`POST /v1/runs/${id}/start?wait=true`)).body.output).toEqual({ Count: 2 });
    expect((await call(`PATCH /v1/runs/${id}`, { input: { Count: 3 } })).status).toBe(409);
    expect((await call(`POST /v1/runs/${id}/start`)).status).toBe(409);
  });

  test('waiting gives up at its timeout, and a busy run takes no turn but can be cancelled', async () => {
    stepwell.http.on('/send', never);
    const { id, status } = await start('Echo', { input: { Count: 1 } }, '?wait=true&timeout=1');
    expect(['queued', 'running']).toContain(status);
    expect((await call(`POST /v1/runs/${id}/turns`)).body.code).toBe('run_busy');
    await call(`POST /v1/runs/${id}/cancel`);
    expect((await call(`GET /v1/runs/${id}?wait=true`)).body.status).toBe('cancelled');
  });

  test('a wait is listed, and takes one valid answer', async () => {
    const { id, waits } = await start('Approve');
    expect((await call('GET /v1/waits')).body.items).toMatchObject([{ runId: id, question: 'Go ahead?' }]);
    const answer = (body) => call(`POST /v1/runs/${id}/waits/${waits[0].id}?wait=true`, body);
    expect((await answer({ value: { Approved: 'true' } })).body).toMatchObject({
      status: 422,
      problems: [{ field: 'Approved' }],
    });
    for (const body of [{}, { value: {}, decline: true }]) expect((await answer(body)).status).toBe(422);
    expect((await answer({ value: { Approved: true } })).body.output).toEqual({ Approved: true });
    expect((await answer({ decline: true })).status).toBe(409);
  });

  test('pages hold each item once', async () => {
    const { id } = await start('Echo', { input: { Count: 1 } });
    for (const list of ['/v1/workflows', '/v1/runs', `/v1/runs/${id}/events`]) {
      const items = [];
      for (let cursor = ''; cursor !== null; ) {
        const { body } = await call(`GET ${list}?limit=2${cursor && `&cursor=${cursor}`}`);
        expect(body.items.length).toBeLessThanOrEqual(2);
        items.push(...body.items);
        cursor = body.next;
      }
      expect(items).toEqual((await call(`GET ${list}`)).body.items);
    }
  });

  test('keys such as __proto__ are plain keys', async () => {
    const body = '{"input":{"Count":1,"__proto__":{"a":1},"constructor":{"prototype":2}}}';
    const sent = await call('POST /v1/workflows/Echo/runs?wait=true', body, { 'content-type': 'application/json' });
    expect(`{"input":${JSON.stringify(sent.body.output)}}`).toBe(body);
  });

  test('a pipeline that does not list the API cannot be started through it', async () => {
    await stepwell.push(workflows.sheet.replace('name: sheet', 'name: by-hand').replace('type: api', 'type: manual'));
    expect(await start('by-hand')).toMatchObject({ status: 403, code: 'api_trigger_disabled' });
  });
});

describe('bad requests', () => {
  const json = { 'content-type': 'application/json' };
  const runs = 'POST /v1/workflows/Echo/runs';
  test.each([
    [runs, { input: { Count: '1' } }, {}, 422, 'Count must be integer, not string'],
    [runs, { input: { Count: 1 }, start: 'false' }, {}, 422, 'start must be boolean'],
    [runs, { input: { Count: 1 }, allowHosts: ['127.0.0.1'] }, {}, 422, 'allowHosts is not a known field'],
    [runs, { input: { Count: 1 }, model: ['nowhere/x'] }, {}, 422, 'names no provider'],
    [runs, { input: { Count: 1 }, id: '..' }, {}, 422, 'A run id is'],
    [runs, '{"input":', json, 400, 'not JSON'],
    [runs, 'null', json, 422, 'must be object'],
    [runs, `{"input":${'['.repeat(50_000)}${']'.repeat(50_000)}}`, json, 422, 'The input'],
    [runs, Buffer.from([0xff, 0xfe]), json, 400, 'not UTF-8'],
    [runs, 'Count=1', {}, 415, 'application/json'],
    [runs, 'no parts', { 'content-type': 'multipart/form-data' }, 400, 'form cannot be read'],
    [`${runs}?wiat=true`, {}, {}, 422, 'wiat is not a known field'],
    ['POST /v1/runs/x/rerun', { allowHosts: ['127.0.0.1'] }, {}, 422, 'allowHosts is not a known field'],
    ['POST /v1/workflows', undefined, {}, 400, 'YAML'],
    ['GET /v1/runs?limit=1001', undefined, {}, 422, 'limit must be <= 1000'],
    ['GET /v1/runs?status=done', undefined, {}, 422, 'status must be one of'],
    ['GET /v1/runs/%E0%A4%A', undefined, {}, 400, 'not a valid url'],
    ['GET /v1/workflows/a%00b', undefined, {}, 404, 'No workflow'],
    ['GET /v1/nothing', undefined, {}, 404, 'no route'],
  ])('%# %s', async (line, body, headers, status, detail) => {
    expect((await call(line, body, headers)).body).toMatchObject({ status, detail: expect.stringContaining(detail) });
  });

  test('a body past the limit is refused before it is read', async () => {
    for (const type of ['application/json', 'multipart/form-data; boundary=x']) {
      const { status, body } = await raw(runs, { 'content-type': type, 'content-length': 300_000_000 }, '{');
      expect([status, JSON.parse(body).detail]).toEqual([413, expect.stringContaining('limit of')]);
    }
  });
});

describe('files', () => {
  const formOf = (parts) => {
    const form = new FormData();
    for (const [name, value] of Object.entries(parts)) form.append(name, value);
    return form;
  };
  const table = new File(['item,price\ntea,3\n'], 'prix été.csv');

  test('a form carries files and typed fields', async () => {
    const { body } = await call('POST /v1/workflows/sheet/runs?wait=true', formOf({ table, copies: '2' }));
    expect(body.input).toEqual({ table: { $file: 'input/prix été.csv' }, copies: 2 });
    expect(body.output.rows).toMatchObject([{ item: 'tea' }]);
    const widened = formOf({ table, _json: '{"allowHosts":["127.0.0.1"]}' });
    expect((await call('POST /v1/workflows/sheet/runs', widened)).status).toBe(422);
  });

  test('an upload is named by its id, and comes back only as an attachment', async () => {
    const page = new File(['<script>1</script>'], "o'ne;é.html", { type: 'text/html' });
    const { body: file } = await call('POST /v1/files', formOf({ file: page }));
    const { id } = await start('sheet', { input: { table: { $fileId: file.fileId } }, start: false });
    const { body, headers } = await call(`GET /v1/runs/${id}/files/${file.fileId}`);
    expect(body).toBe('<script>1</script>');
    expect(Object.fromEntries(headers)).toMatchObject({
      'content-disposition': "attachment; filename*=UTF-8''o%27ne%3B%C3%A9.html",
      'content-security-policy': expect.stringContaining('sandbox'),
      'x-content-type-options': 'nosniff',
    });
  });

  test('an upload with no stated type gets the one of its name', async () => {
    const { body } = await call('POST /v1/files', formOf({ file: new File(['text'], 'a.docx') }));
    expect(body.mimeType).toBe('application/vnd.openxmlformats-officedocument.wordprocessingml.document');
  });
});

describe('event streams', () => {
  const stream = (id, headers = {}) =>
    fetch(`${served.url}/v1/runs/${id}/events`, { headers: { accept: 'text/event-stream', ...headers } });

  test('one that is cut in the middle of a reply resumes with nothing lost or repeated', async () => {
    const { reply, release } = heldReply('Hel', 'lo');
    stepwell.model.replies(reply);
    const { id } = await start('Chat', { input: { Prompt: 'Hi' } }, '');
    const messages = [];
    for await (const message of messagesOf(await stream(id))) {
      messages.push(message);
      if (message.event === 'model.delta') break;
    }
    const resumed = await stream(id, { 'last-event-id': messages.at(-1).id });
    release();
    messages.push(...(await all(messagesOf(resumed))));

    const events = messages.map(({ data }) => data);
    expect(events.filter(({ type }) => type !== 'model.delta')).toEqual(await stepwell.events({ id }));
    expect(events.map((event) => event.text ?? '').join('')).toBe('Hello');
    expect((await stream(id, { 'last-event-id': messages.at(-1).id })).status).toBe(204);
    expect((await stream('run_unknown')).status).toBe(404);
  });

  test('a caller that does not read holds the stream back', async () => {
    const { id } = await start('Approve');
    const { runs } = stepwell.client;
    const handle = runs.get(id);
    let made = 0;
    async function* endless() {
      while (made < 2000) yield { seq: ++made, type: 'warning', message: 'x'.repeat(100_000) };
    }
    vi.spyOn(runs, 'get').mockReturnValueOnce({ ...handle, events: endless });
    const response = await stream(id);
    await call('GET /healthz');
    expect(made).toBeLessThan(500);
    await response.body.cancel();
  });
});

describe('other sites', () => {
  test.each([
    [{ host: 'example.com' }, 403],
    [{ host: '127.0.0.1.example.com' }, 403],
    [{ origin: 'https://example.com' }, 403],
    [{ origin: 'null' }, 403],
    [{ host: 'localhost:4700', origin: 'http://localhost:3000' }, 403],
    [{ host: 'localhost:4700', origin: 'http://localhost:4700' }, 200],
  ])('%o gets %i', async (headers, status) => {
    expect((await raw('GET /v1/runs', headers)).status).toBe(status);
  });
});
