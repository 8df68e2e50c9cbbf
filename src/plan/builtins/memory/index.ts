import type { Builtin } from '../definition.ts';

const key = { type: 'string', minLength: 1, maxLength: 500, description: 'The name of the entry.' } as const;

export const readMemory = {
  name: 'readMemory',
  description: 'Searches memory for words, and gives the best matching entries first.',
  input: {
    type: 'object',
    properties: {
      query: { type: 'string', description: 'The words to look for.' },
      limit: { type: 'integer', minimum: 1, maximum: 1000, default: 10, description: 'The most entries to give.' },
    },
    required: ['query'],
    additionalProperties: false,
  },
  output: {
    type: 'object',
    properties: {
      Closed: { type: 'boolean', description: 'True once the turn has used all its memory reads.' },
      Entries: {
        type: 'array',
        items: {
          type: 'object',
          properties: { key: { type: 'string' }, text: { type: 'string' } },
          required: ['key', 'text'],
          additionalProperties: false,
        },
      },
    },
    required: ['Closed', 'Entries'],
    additionalProperties: false,
  },
  idempotent: true,
  probes: true,
} as const satisfies Builtin;

export const writeMemory = {
  name: 'writeMemory',
  description: 'Remembers a text under a key, replacing what the key held.',
  input: {
    type: 'object',
    properties: { key, text: { type: 'string', description: 'What to remember.' } },
    required: ['key', 'text'],
    additionalProperties: false,
  },
  output: { type: 'object', properties: { key: { type: 'string' } }, required: ['key'], additionalProperties: false },
  idempotent: true,
} as const satisfies Builtin;

export const forgetMemory = {
  name: 'forgetMemory',
  description: 'Removes the entry of a key from memory.',
  input: { type: 'object', properties: { key }, required: ['key'], additionalProperties: false },
  output: {
    type: 'object',
    properties: {
      key: { type: 'string' },
      forgotten: { type: 'boolean', description: 'False if there was no such entry.' },
    },
    required: ['key', 'forgotten'],
    additionalProperties: false,
  },
  idempotent: true,
} as const satisfies Builtin;

export const memoryBuiltins: Builtin[] = [readMemory, writeMemory, forgetMemory];
