import { expect, test } from 'vitest';
import { flow } from '../engine/scenarios.ts';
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
