import { setTimeout as sleep } from 'node:timers/promises';
import { sql } from 'kysely';
import { describe, expect, test } from 'vitest';
import { defineTool } from '../../src/plan/define-tool.ts';
import { admitRun } from '../../src/store/admission.ts';
import { claimWait } from '../../src/store/answers.ts';
import { condemn } from '../../src/store/neglected.ts';
import { getLatest } from '../../src/store/versions.ts';
import { never, Reply, useStepwell } from '../support/stepwell.ts';
import { onBothDatabases, storeOf } from './databases.ts';
import { expectSoundLog, flow } from './scenarios.ts';
import { temporalOf } from './temporal.ts';

const poll = (read) => expect.poll(read, { timeout: 30_000 });
const chain = (last = 'Flaky') => `
  - { ExecuteTool: A, Operations: [Post], Input: { step: a } }
  - { ModelCall: M, Prompt: Say }
  - { Wait: W, Question: Go on? }
  - { ExecuteTool: B, Operations: [Post], Input: { step: b, said: { Field: M.Content }, answer: { Field: W } } }
  - { ExecuteTool: C, Operations: [${last}], Input: { step: c } }`;

onBothDatabases((database) => {
  const sw = useStepwell({
    config: async () => ({ Database: await database(), Ceilings: { EphemeralRuns: 'PT0.5S' } }),
  });

  test('starting again with the same key gives the same run, and another request is refused', async () => {
    await sw.push(flow('{ Steps: [{ ExecuteTool: T, Operations: [Post] }] }'));
    const start = (input) => sw.client.runs.start('workflows.Test', { input, idempotencyKey: 'order-1' });
    const handles = await Promise.all([start({ n: 1 }), start({ n: 1 }), start({ n: 1 })]);
    await handles[0].result();
    expect(new Set([...handles, await start({ n: 1 })].map(({ id }) => id)).size).toBe(1);
    await expect(start({ n: 2 })).rejects.toMatchObject({ code: 'conflict' });
    expect(sw.http.requests).toHaveLength(1);
  });

  test('a created run takes a new input until it is started', async () => {
    const handle = await sw.begin(flow('{ Steps: [] }'), { input: 'draft', start: false });
    await handle.update({ input: 'final' });
    expect(await handle.read()).toMatchObject({ status: 'created', input: 'final' });
    await handle.start();
    await expect(handle.update({ input: 'late' })).rejects.toMatchObject({ code: 'conflict' });
    expect((await handle.result()).output).toBe('final');
  });

  test('large and awkward values come back whole, and stay out of the history', async () => {
    const rows = Array.from({ length: 3000 }, (_, i) => ({ i, text: `${i} \u0000 \u0001${'f'.repeat(32)} \ud800 ž` }));
    const value = { rows, page: 'x'.repeat(3_000_000), ...JSON.parse('{"__proto__":{"polluted":true}}') };
    sw.http.on('/get', () => value);
    const run = await sw.run(
      flow('{ Steps: [{ ExecuteTool: A, Operations: [Get], Input: {} }, { ExecuteTool: B, Operations: [Post] }] }'),
    );
    expect(JSON.stringify(run.output)).toBe(JSON.stringify(value));
    const { historySize } = await (await temporalOf(sw)).workflow.getHandle(run.id).describe();
    expect(historySize).toBeLessThan(20_000);
    const {
      rows: [stored],
    } = await sql`select sum(length(text)) as size from blobs where run_id = ${run.id}`.execute((await storeOf(sw)).db);
    expect(Number(stored.size)).toBeLessThan(JSON.stringify(value).length * 1.1);
  });

  test('runs and waits are listed in pages', async () => {
    await sw.push(flow('{ Workflow: Listed, Steps: [{ Wait: W, Question: Listed? }] }'));
    const ids = [];
    for (let i = 0; i < 3; i++) ids.push((await (await sw.client.runs.start('Listed')).result()).id);
    const filter = { workflow: 'workflows.Listed', status: 'waiting', limit: 2 };
    const first = await sw.client.runs.list(filter);
    const second = await sw.client.runs.list({ ...filter, cursor: first.next });
    expect([...first.items, ...second.items].map(({ id }) => id)).toEqual(ids.toReversed());
    expect(second.next).toBeNull();
    const waits = await sw.client.waits.list({ limit: 2 });
    const rest = await sw.client.waits.list({ cursor: waits.next });
    expect([...waits.items, ...rest.items].map(({ runId }) => runId)).toEqual(ids);
  });

  test('a rerun reuses finished calls and answers, keeps its keys, and outlives the first run', async () => {
    sw.http.on('/flaky', new Reply(400));
    const failed = await sw.answer(await sw.run(flow(`Steps:${chain()}`)), 'yes');
    sw.http.on('/flaky', 'mended');
    const handle = await sw.client.runs.get(failed.id).rerun();
    expect(await handle.result()).toMatchObject({
      status: 'completed',
      output: 'mended',
      usage: { calls: 1, rounds: 0 },
    });
    expect([sw.http.to('/post').length, sw.model.requests.length]).toEqual([2, 1]);
    expect(await sw.client.runs.get(failed.id).read()).toEqual(failed);

    await sw.client.runs.get(failed.id).delete();
    const again = await (await handle.rerun({ from: 'B' })).result();
    expect(again).toMatchObject({ status: 'completed', usage: { calls: 2, rounds: 0 } });
    const [, before, after] = sw.http.to('/post');
    expect(after.body).toEqual({ step: 'b', said: 'OK', answer: 'yes' });
    expect(after.headers['idempotency-key']).not.toBe(before.headers['idempotency-key']);
    await expect(handle.rerun({ from: 'Nope' })).rejects.toThrow('has no step "Nope"');
  });

  test('a rerun of the latest version reuses what is unchanged, and a failed side effect keeps its key', async () => {
    sw.http.on('/post', ({ body }) => (body.step === 'c' ? new Reply(500) : body));
    await sw.push(flow(`Steps:${chain('Post')}`));
    const failed = await sw.answer(await (await sw.client.runs.start('Test')).result(), 'yes');
    sw.http.on('/post', ({ body }) => body);
    await sw.push(flow(`Steps:\n  - { ExecuteTool: New, Operations: [Get] }${chain('Post')}`));
    const run = await (await sw.client.runs.get(failed.id).rerun({ latest: true })).result();
    expect(run).toMatchObject({ status: 'completed', usage: { calls: 2 } });
    const sent = sw.http.to('/post');
    expect(sent.map(({ body }) => body.step).join('')).toBe('abcc');
    expect(sent[3].headers['idempotency-key']).toBe(sent[2].headers['idempotency-key']);
  });

  test('an ephemeral run is deleted when idle, with all that it stored, but not while it waits', async () => {
    const waiting = await sw.run(
      flow(`
Ephemeral: true
Operations: [{ Tool: Write, Locator: 'embedded://writeMemory' }]
Hooks: [{ Hook: H, Steps: [{ ModelCall: T }] }]
Steps: [{ ExecuteTool: N, Operations: [Write], Input: { key: k, text: note } }, { ModelCall: M }, { Wait: W, Question: Go on? }]`),
      { input: { page: 'x'.repeat(50_000) }, files: { doc: { filename: 'a.txt', bytes: Buffer.from('a') } } },
    );
    await sleep(1600);
    const { id } = await sw.answer(waiting, true);
    await poll(() =>
      sw.client.runs
        .get(id)
        .read()
        .catch(({ code }) => code),
    ).toBe('not_found');
    const { db } = await storeOf(sw);
    for (const table of ['events', 'calls', 'waits', 'blobs', 'messages', 'files', 'deltas', 'hooks']) {
      expect(await db.selectFrom(table).select('run_id').where('run_id', '=', id).execute()).toEqual([]);
    }
    expect(await db.selectFrom('memory_terms').selectAll().execute()).toEqual([]);
    const execution = (await temporalOf(sw)).workflow.getHandle(id);
    await poll(() => execution.describe().catch((error) => error.name)).toBe('WorkflowNotFoundError');
  });

  test('a turn that is sent to an idle run either saves it from deletion or is refused', async () => {
    const { id } = await sw.run(flow('{ Steps: [] }'));
    const handle = sw.client.runs.get(id);
    const store = await storeOf(sw);
    const foundIdleAt = Date.now();
    await handle.send({ input: 'more' });
    expect(await condemn(store, id, foundIdleAt)).toBe(false);
    expect((await handle.result()).output).toBe('more');

    expect(await condemn(store, id, Date.now() + 1)).toBe(true);
    await expect(handle.send({ input: 'too late' })).rejects.toMatchObject({ code: 'not_found' });
  });

  test('a reader of a run that is being deleted gets all of it, or not_found', async () => {
    const run = await sw.run(flow('{ Steps: [{ ExecuteTool: T, Operations: [Post] }] }'));
    const handle = sw.client.runs.get(run.id);
    const events = await sw.events(run);
    const readOn = async (read, whole) => {
      for (;;) expect(await sleep(0).then(read)).toEqual(whole);
    };
    const readers = [1, 2, 3].flatMap(() => [readOn(handle.read, run), readOn(() => sw.events(run), events)]);
    const [, ...endings] = await Promise.allSettled([handle.delete(), ...readers]);
    expect(endings.map(({ reason }) => reason.code ?? reason.message)).toEqual(readers.map(() => 'not_found'));
  });

  test('Guards, files and shared memory outlast the run that made them', async () => {
    const workflow = flow(`
Workflow: Keeper
Memory: everyone
Operations:
  - { Tool: Sheet, Locator: 'embedded://transform.json-to-xlsx' }
  - { Tool: Rows, Locator: 'embedded://transform.xlsx-to-json' }
  - { Tool: Write, Locator: 'embedded://writeMemory' }
  - { Tool: Read, Locator: 'embedded://readMemory' }
Steps:
  - { Guard: G, Key: k, Step: { ExecuteTool: S, Operations: [Sheet], Input: { columns: [{ key: a }], rows: [{ a: 1 }] } } }
  - { ExecuteTool: R, Operations: [Rows], Input: { input: { Field: S } } }
  - { ExecuteTool: Before, Operations: [Read], Input: { query: 梨 } }
  - { ExecuteTool: W, Operations: [Write], Input: { key: "k\\0", text: 梨が好き } }`);
    await sw.client.runs.get((await sw.run(workflow)).id).delete();
    const run = await sw.run(workflow);
    expect(await sw.events(run, 'guard.hit')).toHaveLength(1);
    expect(run.steps.R.output.rows).toEqual([{ a: 1 }]);
    expect(run.steps.Before.output.Entries).toEqual([{ key: 'k\0', text: '梨が好き' }]);
  });

  test('the sweeper finishes what a client that died had begun', async () => {
    await sw.push(flow('{ Steps: [{ Wait: W, Question: Well? }] }'));
    const store = await storeOf(sw);
    const { id } = await admitRun(store, sw.config, {
      version: await getLatest(store.db, 'Test'),
      request: {},
      options: {},
    });
    expect((await sw.client.runs.get(id).result()).status).toBe('waiting');
    await claimWait(store, { runId: id, wait: undefined, resolution: { value: 'kept' }, maxSize: 100 });
    expect((await sw.client.runs.get(id).result()).output).toBe('kept');
  });
});

describe('with Temporal itself', () => {
  const late = defineTool({ name: 'late', idempotent: false, run: () => sleep(900, 'it did happen') });
  const sw = useStepwell({ worker: { tools: [late] } });

  test('a plain client starts a pushed workflow, which is checked and recorded like any other', async () => {
    const schema = '{ type: object, required: [Prompt] }';
    await sw.push(
      flow(
        `{ Triggers: [{ New: Start, Schema: ${schema} }, { Continue: More }], Steps: [{ ExecuteTool: Read, Operations: [Get] }] }`,
      ),
    );
    const { workflow } = await temporalOf(sw);
    const execute = (workflowId, input, type = 'Test') =>
      workflow.execute(type, { workflowId, taskQueue: sw.config.temporal.taskQueue, args: [input] });
    const id = `raw-${Date.now()}`;
    expect(await execute(id, { Prompt: 'hi' })).toEqual({ Prompt: 'hi' });
    const history = await workflow.getHandle(id).fetchHistory();
    const scheduled = history.events.find((event) => event.activityTaskScheduledEventAttributes);
    expect(Buffer.from(scheduled.userMetadata.summary.data).toString()).toBe('"Read: Get"');
    expect((await workflow.getHandle(id).describe()).searchAttributes).toMatchObject({
      StepwellWorkflow: ['Test'],
      StepwellStatus: ['completed'],
    });
    await execute(id, { more: 'yes' });
    expect(await sw.client.runs.get(id).read()).toMatchObject({ status: 'completed', turn: 2 });
    await expect(execute(`${id}-bad`, {})).rejects.toMatchObject({
      cause: { message: expect.stringContaining('Prompt is required') },
    });
    await expect(execute(`${id}-none`, {}, 'Nothing')).rejects.toMatchObject({ cause: { type: 'not_found' } });
  });

  test('a terminated execution closes its run, its steps and its waits', async () => {
    const { id } = await sw.run(flow('{ Steps: [{ Wait: W, Question: Well? }] }'));
    await (await temporalOf(sw)).workflow.getHandle(id).terminate();
    await poll(() => sw.client.runs.get(id).read()).toMatchObject({
      status: 'cancelled',
      waits: [],
      error: { code: 'terminated' },
    });
    expectSoundLog(await sw.events({ id }));
  });

  test('a push makes, changes and removes Schedules', async () => {
    const scheduled = (triggers) => flow(`{ Workflow: Timed, Triggers: [{ New: Start }${triggers}], Steps: [] }`);
    const handle = (await temporalOf(sw)).schedule.getHandle(`${sw.config.temporal.taskQueue}.Timed.Nightly`);
    await sw.push(scheduled(', { Schedule: Nightly, Cron: "0 3 1 1 *", Input: { n: 1 } }'));
    await sw.push(scheduled(', { Schedule: Nightly, Cron: "0 4 1 1 *", TimeZone: Europe/Prague, Input: { n: 2 } }'));
    await poll(async () => (await handle.describe()).spec.timezone).toBe('Europe/Prague');
    await handle.trigger();
    const runs = async () => (await sw.client.runs.list({ workflow: 'Timed', status: 'completed' })).items;
    await poll(runs).toHaveLength(1);
    expect((await sw.client.runs.get((await runs())[0].id).read()).output).toEqual({ n: 2 });
    await sw.push(scheduled(''));
    await poll(() => handle.describe().catch((error) => error.name)).toBe('ScheduleNotFoundError');
  });

  test('a real result that arrives late closes its Interrupted wait', async () => {
    const handle = await sw.begin(
      flow(
        "{ Operations: [{ Tool: Late, Locator: 'module://late', Timeout: PT0.2S }], Steps: [{ ExecuteTool: T, Operations: [Late] }] }",
      ),
    );
    await poll(() => handle.read()).toMatchObject({
      status: 'completed',
      output: 'it did happen',
      usage: { calls: 1 },
    });
    expect(await sw.events(handle, 'wait.raised')).toMatchObject([{ wait: { kind: 'Interrupted' } }]);
  });

  test('nested loops with no call yield, and finish', async () => {
    const run = await sw.run(
      flow(
        '{ Steps: [{ Repeat: A, Rounds: 40, Steps: [{ Repeat: B, Rounds: 60, Steps: [{ DeliverResults: X, When: false }] }] }] }',
      ),
    );
    expect(run.status).toBe('completed');
    expect(await sw.events(run, 'step.skipped')).toHaveLength(2400);
  });
});

describe('under short ceilings', () => {
  const sw = useStepwell({ config: { Ceilings: { TurnDuration: 'PT2S', LostTurnCheck: 'PT2S', FailedAttempts: 2 } } });

  test('TurnDuration ends the turn as a timeout, whatever its policy', async () => {
    sw.http.on('/get', never);
    const run = await sw.run(
      flow('{ Budget: { Calls: 9 }, OnExhausted: { Return: fine }, Steps: [{ ExecuteTool: T, Operations: [Get] }] }'),
    );
    expect(run).toMatchObject({ status: 'timeout', error: { code: 'turn_timeout' } });
  });

  test('time with no worker is not working time, and one outage costs one attempt', async () => {
    sw.http.on('/get', (_, count) => (count > 2 ? 'fine' : never()));
    const handle = await sw.begin(
      flow('{ Steps: [{ ForEach: E, Items: [1, 2], Concurrency: 2, Operations: [Get], Input: {} }] }'),
    );
    await poll(() => sw.http.requests).toHaveLength(2);
    await sw.stopWorker();
    await sleep(2500);
    await sw.startWorker();
    expect(await handle.result()).toMatchObject({ status: 'completed', output: ['fine', 'fine'], usage: { calls: 2 } });
    expect(await sw.events(handle, 'turn.attempt_lost')).toMatchObject([{ attempt: 1 }]);
  });
});
