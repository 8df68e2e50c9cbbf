import type { Builtin } from '../definition.ts';
import { patternMistake } from './pattern.ts';
import { sourceText } from './source-text.ts';

export const textChunker = {
  name: 'transform.text-chunker',
  description: 'Cuts a long text into chunks of about one size, at natural boundaries where there are any.',
  input: {
    type: 'object',
    required: ['input', 'maxChars'],
    properties: {
      input: sourceText,
      maxChars: {
        type: 'integer',
        minimum: 100,
        maximum: 100_000,
        description: 'The longest chunk, not counting a repeated header. `minChunkChars` may add up to half again.',
      },
      overlap: {
        type: 'integer',
        minimum: 0,
        default: 0,
        description: 'How many characters from the end of a chunk also start the next. Under half of `maxChars`.',
      },
      splitOn: {
        type: 'array',
        items: { type: 'string', minLength: 1 },
        default: ['\\n\\s*\\n', '\\n', '[.!?]\\s', '\\s'],
        description: 'Regular expressions, tried in order near each cut. With no match the cut is at `maxChars`.',
      },
      maxChunks: {
        type: 'integer',
        minimum: 1,
        default: 64,
        description: 'Text beyond this many chunks is dropped, with a warning.',
      },
      preserveHeader: {
        type: 'integer',
        minimum: 0,
        maximum: 100_000,
        default: 0,
        description: 'How many characters from the start of the text are repeated before every later chunk.',
      },
      minChunkChars: {
        type: 'integer',
        minimum: 0,
        default: 0,
        description: 'A last chunk shorter than this joins the one before it.',
      },
    },
  },
  output: {
    type: 'object',
    additionalProperties: false,
    properties: {
      chunks: {
        type: 'array',
        description: 'The chunks, in order.',
        items: {
          type: 'object',
          additionalProperties: false,
          properties: {
            text: { type: 'string', description: 'The text, after any repeated header.' },
            index: { type: 'integer', description: 'Its position, from 0.' },
            total: { type: 'integer', description: 'How many chunks there are.' },
            startOffset: { type: 'integer', description: 'Where it starts in the input.' },
            endOffset: { type: 'integer', description: 'The offset just past its end.' },
            pages: { type: 'array', items: { type: 'integer' }, description: 'The indexes of the pages it covers.' },
          },
        },
      },
      summary: {
        type: 'object',
        description: 'Counts over all chunks.',
        additionalProperties: false,
        properties: {
          inputChars: { type: 'integer', description: 'The length of the input.' },
          totalChunks: { type: 'integer', description: 'How many chunks there are.' },
          avgChunkChars: { type: 'integer', description: 'Their mean length, rounded.' },
          maxChunkChars: { type: 'integer', description: 'The length of the longest.' },
          truncated: { type: 'boolean', description: 'Whether `maxChunks` dropped text.' },
        },
      },
    },
  },
  problems: ({ maxChars, overlap, splitOn }) => {
    const problems = (Array.isArray(splitOn) ? splitOn : []).flatMap((pattern, index) => {
      const message = patternMistake(pattern, '', false);
      return message ? [{ path: ['splitOn', index], message }] : [];
    });
    if (typeof maxChars === 'number' && typeof overlap === 'number' && overlap * 2 >= maxChars) {
      problems.push({ path: ['overlap'], message: `overlap must be under half of maxChars, ${maxChars}.` });
    }
    return problems;
  },
  idempotent: true,
} as const satisfies Builtin;
