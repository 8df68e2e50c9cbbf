/** The input of the steps that work on text. */
export const sourceText = {
  description: 'Text, or the whole output of a parse step, which also tells on which page things are.',
  anyOf: [
    { type: 'string' },
    {
      type: 'object',
      anyOf: [{ required: ['text'] }, { required: ['pages'] }],
      properties: {
        text: { type: 'string', description: 'The text of the whole document.' },
        pages: {
          type: 'array',
          description: 'The pages, in order.',
          items: {
            type: 'object',
            required: ['text'],
            properties: {
              pageIndex: { type: 'integer', description: 'The position of the page, from 0.' },
              text: { type: 'string', description: 'The text of the page.' },
            },
          },
        },
      },
    },
  ],
} as const;
