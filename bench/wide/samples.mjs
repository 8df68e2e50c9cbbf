import { range } from '../support/figures.mjs';

export const line = (i) => `Entry ${i}: pine crates and pallet wrap, delivered to the north dock.`;

/** What the calling kinds call. */
export const callee = {
  name: 'callee',
  inputs: [{ name: 'n', type: 'number' }],
  steps: [{ name: 'copy', type: 'transform.set', with: { fields: { n: '{{ input.n }}' } } }],
  output: '{{ steps.copy.output }}',
};

/** A file of `n` steps, each of which adds one to the step before. */
export const longFile = (n, name = 'long') => ({
  name,
  triggerMethods: [{ type: 'api' }],
  steps: range(n).map((i) => ({
    name: `step-${i}`,
    type: 'transform.set',
    with: { fields: { n: i ? `{{ steps.step-${i - 1}.output.n | plus: 1 }}` : 1 } },
  })),
  output: `{{ steps.step-${n - 1}.output.n }}`,
});
