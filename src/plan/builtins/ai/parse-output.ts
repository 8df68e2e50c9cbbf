const page = {
  pageIndex: { type: 'integer', description: 'Counts from 0.' },
  text: { type: 'string', description: "The page's text." },
  pageName: { type: 'string', description: "A sheet's name." },
} as const;

const document = {
  text: { type: 'string', description: 'The text of all pages, with an empty line between them.' },
  document: {
    type: 'object',
    description: 'The file that was read.',
    properties: {
      filename: { type: 'string', description: 'Its name.' },
      mimeType: { type: 'string', description: 'Its media type.' },
      size: { type: 'integer', description: 'Its size in bytes.' },
    },
  },
  usage: {
    type: 'object',
    description: 'How much was read.',
    properties: { pageCount: { type: 'integer', description: 'The number of pages.' } },
  },
  parserType: {
    enum: ['plaintext', 'office', 'llm-vision', 'ocr'],
    description: "The costliest reader that gave a page. A PDF's own text counts as `plaintext`.",
  },
  processingStrategy: {
    enum: ['native', 'ocr', 'vision', 'hybrid'],
    description: 'How the pages were read; `hybrid` if in several ways.',
  },
  model: { type: 'string', description: 'The vision model, if one read a page.' },
} as const;

const pages = { type: 'array', description: 'One for each PDF page or sheet; other files are one page.' } as const;

export const parseOutput = {
  type: 'object',
  properties: { ...document, pages: { ...pages, items: { type: 'object', properties: page } } },
} as const;

export const parseV2Output = {
  type: 'object',
  properties: {
    ...document,
    pages: {
      ...pages,
      items: {
        type: 'object',
        properties: {
          ...page,
          status: {
            enum: ['complete', 'blank', 'no-text', 'unresolved'],
            description: '`no-text`: it shows something, but no words. `unresolved`: no allowed reader could read it.',
          },
          warnings: { type: 'array', items: { type: 'string' }, description: 'Why readers passed the page on.' },
          provenance: {
            type: 'object',
            description: 'Where the text came from.',
            properties: {
              source: { enum: ['native', 'ocr', 'vision'], description: 'The reader that had the last word.' },
              reason: { type: 'string', description: 'Why that reader was used.' },
              textFormat: { type: 'string', description: 'The format of the text.' },
              capabilities: {
                type: 'array',
                items: { type: 'string' },
                description: 'Holds `tables` if the reader keeps the rows and columns of tables.',
              },
            },
          },
        },
      },
    },
    parserVersion: { const: '2', description: 'Always `"2"`.' },
    completeness: {
      type: 'object',
      description: 'Whether every page was read.',
      properties: {
        status: { enum: ['complete', 'partial'], description: '`partial` if any page is unresolved.' },
        unresolvedPageIndexes: { type: 'array', items: { type: 'integer' }, description: 'The unresolved pages.' },
      },
    },
  },
} as const;
