import { sql } from 'kysely';
import { expect, onTestFinished, test } from 'vitest';
import { openStore } from '../../src/store/store.ts';
import { useStepwell } from '../support/stepwell.ts';
import { flow } from './scenarios.ts';
import { temporalOf } from './temporal.ts';

const sw = useStepwell({ config: { Ceilings: { Rounds: 60, CallsPerReply: 400 } } });
const range = (count) => [...Array(count).keys()];
/** `npm run chaos` runs these at their full size. */
const scale = process.env.CHAOS_RUNS ? 1 : 0.1;
const timeout = 600_000;

/** The bytes of all of a run's histories, and of the large values in the store. */
async function weigh({ id }) {
  const { workflow } = await temporalOf(sw);
  let history = 0;
  for (let runId = ''; ; ) {
    const handle = workflow.getHandle(id, runId || undefined);
    history += (await handle.describe()).historySize;
    runId = (await handle.fetchHistory()).events[0].workflowExecutionStartedEventAttributes.continuedExecutionRunId;
    if (!runId) break;
  }
  const store = await openStore(sw.config);
  onTestFinished(() => store.close());
  const { rows } = await sql`select coalesce(sum(length(text)), 0) as size from blobs where run_id = ${id}`.execute(
    store.db,
  );
  return { history, stored: rows[0].size };
}

test('a 10 MB result is stored once, and one past ValueSize is refused by name', async () => {
  const workflow = flow(
    '{ Output: { Value: { Length: { Field: T } } }, Steps: [{ ExecuteTool: T, Operations: [Get] }, DeliverResults] }',
  );
  sw.http.on('/get', 'x'.repeat(10_000_000));
  const run = await sw.run(workflow);
  expect(run.output).toBe(10_000_000);
  const { history, stored } = await weigh(run);
  expect(history).toBeLessThan(20_000);
  expect(stored).toBeLessThan(10_100_000);
  sw.http.on('/get', 'x'.repeat(17_000_000));
  expect((await sw.run(workflow)).error.message).toContain('ValueSize');
});

test('rounds that each add 100 KB add it once', { timeout }, async () => {
  const rounds = 50 * Math.max(scale, 0.3);
  sw.http.on('/get', (_, count) => range(1000).map((line) => ({ line, text: `${count}`.padEnd(80, '.') })));
  sw.model.replies((_, count) => (count < rounds ? { calls: [['Get']] } : 'Done'));
  const run = await sw.run(
    flow(
      `{ Operations: [{ Agent: Reader, Instructions: Read., Operations: [Get], Rounds: 60 }], Steps: [{ AgentCall: A, Operations: [Reader], Task: Go }] }`,
    ),
  );
  expect(run.usage).toMatchObject({ rounds });
  const { history, stored } = await weigh(run);
  expect(history).toBeLessThan(rounds * 6000);
  expect(stored).toBeLessThan(rounds * 110_000);
});

test('a long conversation costs each turn the same history', { timeout }, async () => {
  const turns = 200 * scale;
  const handle = await sw.begin(flow('{ Output: Content, Steps: [] }'), { input: 'Turn 1' });
  const first = await weigh(await handle.result());
  for (let turn = 2; turn <= turns; turn++) {
    await handle.send({ input: `Turn ${turn}` });
    await handle.result();
  }
  expect(sw.model.requests.at(-1).messages).toHaveLength(turns * 2 - 1);
  expect((await weigh(handle)).history).toBeLessThan(first.history * 1.5);
});

test('a wide ForEach with a body, in a Scope, is followed by a Wait', { timeout }, async () => {
  const count = 20_000 * scale;
  const waiting = await sw.run(
    flow(`
Output: { Value: { Add: { Field: "Each[*].n" } } }
Steps:
  - Scope: All
    Budget: { Calls: ${count} }
    OnExhausted: BestEffort
    Steps:
      - ForEach: Each
        Concurrency: 64
        Steps: [{ ExecuteTool: T, Operations: [Post], Input: { n: { Field: Item } } }, { Exit: X, When: false }]
  - { Wait: W, Question: Go on?, Input: {} }`),
    { input: range(count) },
  );
  const run = await sw.answer(waiting, true);
  expect(run).toMatchObject({ output: (count * (count - 1)) / 2, partial: false, usage: { calls: count } });
  expect(sw.http.requests).toHaveLength(count);
  const { history, stored } = await weigh(run);
  expect(history + stored).toBeLessThan(count * 2500);
});

test('a reply with hundreds of calls has each answered', async () => {
  sw.model.replies({ calls: range(300).map((n) => ['Get', { n }]) }, 'Done');
  const run = await sw.run(
    flow('{ Output: Content, Steps: [{ ModelCall: M, Operations: [Get] }, ExecuteModelToolCall, DeliverResults] }'),
  );
  expect(run).toMatchObject({ output: { Content: 'Done' }, usage: { calls: 300 } });
  const results = sw.model.requests[1].messages.filter(({ role }) => role === 'tool');
  expect(results.map(({ content }) => Number(JSON.parse(content).n))).toEqual(range(300));
});

test.each([
  ['a short list', range(3)],
  ['a long text', 'x'.repeat(200_000)],
  ['a map with a long part', { text: 'x'.repeat(200_000) }],
])('%s that 500 steps pass on is in each of their events, and is stored once', async (_, input) => {
  const run = await sw.run(
    flow('{ Steps: [{ Repeat: R, Rounds: 500, Steps: [{ DeliverResults: D, From: { Field: Round } }] }] }'),
    { input },
  );
  const events = await sw.events(run, 'step.completed');
  expect(events).toHaveLength(501);
  for (const { output } of [events[0], events[1], events[250], events[500], run]) expect(output).toEqual(input);
  expect((await weigh(run)).stored).toBeLessThan(700_000);
});
