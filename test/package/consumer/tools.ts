import { defineTool } from 'stepwell';

export const twice = defineTool({
  input: { type: 'object', required: ['n'], properties: { n: { type: 'number' } } },
  async run({ n }) {
    // @ts-expect-error The schema gives the input its type.
    n satisfies string;
    return { n: n * 2 };
  },
});
