import type { Builtin } from '../definition.ts';
import {
  answerOutput,
  answerSchema,
  answerSchemaProblems,
  imageQuality,
  modelSettings,
  prompt,
  renderScale,
} from './settings.ts';

const pageIndex = { type: 'integer', minimum: 0 } as const;

const _vision = {
  type: 'object',
  description: 'What the model was shown.',
  properties: {
    source: { type: 'string', description: "The file's name." },
    pages: { type: 'array', items: { type: 'integer' }, description: 'The page indexes.' },
  },
} as const;

export const vision = {
  name: 'ai.vision',
  description: "Fills a schema's fields by showing a model the pages of a PDF, or an image.",
  input: {
    type: 'object',
    required: ['document', 'schema'],
    properties: {
      document: { format: 'file', description: 'A PDF or an image.' },
      schema: answerSchema,
      prompt,
      pageIndices: { type: 'array', items: pageIndex, description: 'The pages to show, from 0. Wins over a range.' },
      pageFrom: { ...pageIndex, description: 'The first page to show.' },
      pageTo: { ...pageIndex, description: 'The last page to show.' },
      pages: {
        type: 'array',
        items: pageIndex,
        minItems: 2,
        maxItems: 2,
        description: 'The range as `[from, to]`, such as a `page_range`. `pageFrom` and `pageTo` win over it.',
      },
      renderScale: { ...renderScale, default: 2 },
      imageQuality,
      maxPages: {
        type: 'integer',
        minimum: 1,
        maximum: 100,
        default: 20,
        description: 'The most pages in one request. The answers to several requests are merged by one more.',
      },
      ...modelSettings,
    },
  },
  output: {
    type: 'object',
    description: "The schema's fields, with null for optional ones that are absent.",
    properties: { _vision },
    additionalProperties: true,
  },
  outputFor: (settings) => answerOutput(settings, { _vision }),
  problems: (settings) => answerSchemaProblems(settings, '_vision'),
  idempotent: true,
  asks: 'always',
  timeoutMs: 600_000,
} as const satisfies Builtin;
