import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, describe, expect, inject, test } from 'vitest';
import { connect } from '../../src/evals/connect.ts';
import { startServer } from '../../src/worker/host/server.ts';
import { freePort, noPostgres, startPostgres } from '../support/postgres.ts';
import { Deployment } from '../support/stepwell.ts';
import { eventually, gate, Processes } from './processes.ts';
import { all, heldReply, workflows } from './served.ts';

const order = `
Workflow: Order
Triggers: [New: Ask]
Operations:
  - { Tool: Charge, Locator: "$HTTP/charge" }
  - { Tool: Ship, Locator: "$HTTP/ship" }
Steps:
  - { ExecuteTool: Charged, Operations: [Charge] }
  - { ExecuteTool: Shipped, Operations: [Ship] }
Output: { Value: { Field: Shipped } }
`;

// The tests share one deployment, and each leaves it as the next needs it.
describe.skipIf(noPostgres)('Temporal, Postgres, an API and workers as processes', { timeout: 240_000 }, () => {
  const processes = new Processes();
  const folder = mkdtempSync(join(tmpdir(), 'stepwell-cluster-'));
  let [postgres, temporal, port, stepwell, api, remote] = [];
  let workers = [];

  const startTemporal = async () => (temporal = await startServer({ binary: inject('temporalBinary'), folder, port }));
  const startWorker = () => processes.start(stepwell.folder, ['worker', '--concurrency', '8']);
  const status = async (url) => (await fetch(`${url}/healthz`)).status;
  const sent = (path) => stepwell.http.to(path).map(({ body }) => body.Order);
  const post = (path, body) =>
    fetch(api.url + path, {
      method: 'POST',
      headers: { authorization: 'Bearer key', 'content-type': 'application/json' },
      body: JSON.stringify(body),
    });

  beforeAll(async () => {
    port = await freePort();
    [postgres] = await Promise.all([startPostgres(), startTemporal()]);
    const config = {
      Temporal: { Address: temporal.address },
      Database: await postgres.newDatabase(),
      Prices: { 'mock/main': { Input: 1000, Output: 2000 } },
    };
    stepwell = await new Deployment({ config, worker: false }).start();
    [api, ...workers] = await Promise.all([
      processes.start(stepwell.folder, ['serve', '--no-worker'], { STEPWELL_API_KEY: 'key' }),
      ...[1, 2, 3].map(startWorker),
    ]);
    remote = await connect({ url: api.url, apiKey: 'key' });
    await stepwell.push(order, workflows.approve, workflows.chat);
  }, 240_000);

  afterAll(async () => {
    processes.killAll();
    await Promise.all([remote?.close(), stepwell?.stop()]);
    await Promise.all([temporal?.stop(), postgres?.close()]);
    rmSync(folder, { recursive: true, force: true });
  });

  test('300 runs lose and repeat no call while one worker is drained and another added', async () => {
    const numbers = Array.from({ length: 300 }, (_, i) => i);
    const held = gate();
    // Never quick, so each charge takes a slot.
    stepwell.http.on('/charge', ({ body }, count) => (count > 60 ? held.opened : sleep(150)).then(() => body));
    const handles = [];
    for (const Order of numbers) handles.push(await remote.runs.start('Order', { input: { Order } }));

    // Every slot of every worker now holds a call.
    await eventually(() => expect(sent('/charge')).toHaveLength(60 + 3 * 8));
    const drained = workers.shift();
    const ended = drained.stop();
    await eventually(async () => expect(await status(drained.url)).toBe(503));
    const drainedCalls = await drained.metric('stepwell_calls_total');
    workers.push(await startWorker());
    held.open();

    const outputs = [];
    for (const handle of handles) outputs.push((await handle.result()).output?.Order);
    expect(outputs).toEqual(numbers);
    for (const path of ['/charge', '/ship']) expect(sent(path).sort((a, b) => a - b)).toEqual(numbers);
    const calls = await Promise.all(workers.map((worker) => worker.metric('stepwell_calls_total')));
    expect(Math.min(...calls)).toBeGreaterThan(0);
    expect(calls.reduce((a, b) => a + b) + drainedCalls + 8).toBe(600);
    const { code, stderr } = await ended;
    expect([code, JSON.parse(stderr.trim().split('\n').at(-1)).msg]).toEqual([0, 'worker.stopped']);
  });

  test("a reply's text reaches the API's callers while a worker is still receiving it, and is counted", async () => {
    const { reply, release } = heldReply('Hel', 'lo');
    stepwell.model.replies(reply);
    const run = await remote.runs.start('Chat', { input: { Prompt: 'Hi' } });
    for await (const event of run.events({ follow: true, deltas: true })) if (event.text === 'Hel') release();
    expect((await run.read()).output).toEqual({ Content: 'Hello' });

    const budgeted = `${workflows.chat.replace('Chat', 'Short')}  - ModelCall: More\nBudget: { Rounds: 1 }\nOnExhausted: BestEffort`;
    await stepwell.run(budgeted, { input: { Prompt: 'Hi' } });
    const total = async (prefix) =>
      (await Promise.all(workers.map((worker) => worker.metric(`stepwell_${prefix}`)))).reduce((a, b) => a + b);
    expect(await total('turns_total{workflow="Chat",status="completed"}')).toBe(1);
    expect(await total('tokens_total{model="mock/main"')).toBe(15 * stepwell.model.requests.length);
    expect(await total('cost_dollars_total')).toBeCloseTo(0.02 * stepwell.model.requests.length);
    expect(await total('exhaustions_total{workflow="Short",counter="Rounds"}')).toBe(1);
    expect(await total('queue_delay_seconds_count')).toBe(await total('calls_total'));
  });

  test('with every worker down, runs are started, read and answered, and finish when one returns', async () => {
    const asked = await remote.runs.start('Approve');
    await asked.result();
    await Promise.all(workers.map((worker, i) => worker.stop(i ? 'SIGKILL' : 'SIGTERM')));

    const started = await remote.runs.start('Order', { input: { Order: 1000 } });
    expect((await started.read()).status).toBe('queued');
    expect((await all(asked.events())).map(({ type }) => type)).toContain('wait.raised');
    await asked.answer({ Approved: true });
    await expect(asked.answer({ Approved: false })).rejects.toMatchObject({ code: 'already_answered' });

    workers = [await startWorker()];
    expect((await asked.result()).output).toEqual({ Approved: true });
    expect((await started.result()).output).toEqual({ Order: 1000 });
  });

  test.each([
    ['Temporal', 2000, () => temporal.stop(), startTemporal],
    ['The database', 3000, () => postgres.stop('SIGQUIT'), () => postgres.start()],
  ])('%s is down: callers get a 503, and nothing acknowledged is lost', async (what, Order, stop, start) => {
    const asked = await remote.runs.start('Approve');
    await asked.result();
    const held = gate();
    stepwell.http.on('/charge', ({ body }) => held.opened.then(() => body));
    const inFlight = await remote.runs.start('Order', { input: { Order } });
    await eventually(() => expect(sent('/charge')).toContain(Order));
    await stop();
    held.open();

    await eventually(async () => expect(await status(api.url)).toBe(503));
    const refused = await Promise.all([
      post('/v1/workflows/Order/runs', { input: { Order: Order + 1 } }),
      post(`/v1/runs/${asked.id}/answer`, { value: { Approved: false } }),
    ]);
    for (const response of refused) {
      expect(await response.json()).toMatchObject({ status: 503, detail: expect.stringContaining(what) });
    }
    expect(await status(workers[0].url)).toBe(503);
    if (what === 'Temporal') expect((await asked.read()).status).toBe('waiting');

    await start();
    await eventually(async () => expect(await status(api.url)).toBe(200));
    await asked.answer({ Approved: true });
    expect((await asked.result()).output).toEqual({ Approved: true });
    expect((await inFlight.result()).output).toEqual({ Order });
    for (const path of ['/charge', '/ship']) expect(sent(path).filter((n) => n >= Order)).toEqual([Order]);
  });
});
