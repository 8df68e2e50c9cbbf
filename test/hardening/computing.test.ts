import { expect, test } from 'vitest';
import { flow } from '../engine/scenarios.ts';
import { historyOf } from '../engine/temporal.ts';
import { useStepwell } from '../support/stepwell.ts';

const sw = useStepwell();
const numbers = Array.from({ length: 200_000 }, (_, n) => n);
const rendering = (output) => ({
  name: 'render',
  steps: [{ name: 'it', type: 'transform.set', with: { fields: { output } } }],
});
const giving = (Value) => ({ ...flow('{ Steps: [] }'), Output: { Value } });

test.each([
  [
    'a filter in a loop',
    rendering('{% for n in input.numbers %}{{ input.numbers | sort | size }}{% endfor %}'),
    { numbers },
  ],
  [
    'a search in a loop',
    rendering('{% for n in input.numbers %}{% if input.numbers contains n %}{% endif %}{% endfor %}'),
    { numbers },
  ],
  ['a wide pattern over a long text', giving({ Matches: [{ Field: 'Trigger' }, 'a[ab]{900}c'] }), 'ab'.repeat(100_000)],
])('%s fails its step, and no workflow task', async (_, workflow, input) => {
  expect(await sw.run(workflow, { input })).toMatchObject({
    status: 'failed',
    error: { message: expect.stringContaining('would compute for longer than one step may') },
  });
});

test('a list that is pushed into itself is refused before it is written out', async () => {
  const doubling =
    '{% assign a = "x" | split: "," %}{% for i in (1..60) %}{% assign a = a | push: a %}{% endfor %}{{ a }}';
  expect((await sw.run(rendering(doubling), { input: {} })).error.message).toContain('more than 64 MB');
});

/** It is charged for its worst case, about half of what one step may compute, but ends at its first character. */
const heavy = "{ Matches: [{ Field: Trigger }, 'a|b[ab]{900}c'] }";

test.each([
  ['in a loop', `{ Repeat: R, Rounds: 6, Steps: [{ DeliverResults: D, When: ${heavy} }] }`],
  [
    'at once',
    `{ ForEach: E, Items: [1, 2, 3, 4, 5, 6], Concurrency: 6, Steps: [{ DeliverResults: D, When: ${heavy} }] }`,
  ],
  ['as inputs', `{ ForEach: E, Items: [1, 2, 3, 4, 5, 6], Concurrency: 6, Operations: [Get], Input: { a: ${heavy} } }`],
])('heavy expressions %s each get a workflow task, so that together they cannot outlast one', async (_, step) => {
  const run = await sw.run(flow(`{ Steps: [${step}] }`), { input: 'a'.repeat(35_000) });
  expect(run.status).toBe('completed');
  const tasks = (await historyOf(sw, run)).filter((event) => event.workflowTaskCompletedEventAttributes);
  expect(tasks.length).toBeGreaterThanOrEqual(6);
});
