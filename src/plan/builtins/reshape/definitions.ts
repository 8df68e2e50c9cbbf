import { isObject, type JsonObject } from '../../json.ts';
import type { Builtin, SettingProblem } from '../definition.ts';

const anyObject = { type: 'object' } as const;

export const setBuiltin = {
  name: 'transform.set',
  description: 'Gives an object with the given fields, laid over an optional base object.',
  input: {
    type: 'object',
    required: ['fields'],
    properties: {
      fields: { type: 'object', description: 'The fields to set. A key with a dot in it is one key.' },
      input: { type: 'object', description: 'The base object.' },
    },
  },
  output: anyObject,
  outputFor: ({ fields, input }: JsonObject): JsonObject | undefined =>
    isObject(fields) && (input === undefined || isObject(input))
      ? closed(Object.keys({ ...input, ...fields }))
      : undefined,
  idempotent: true,
} as const satisfies Builtin;

export const removeBuiltin = {
  name: 'transform.remove',
  description: 'Gives an object without the given keys.',
  input: {
    type: 'object',
    required: ['fields'],
    properties: {
      fields: { type: 'array', items: { type: 'string' }, description: 'The keys to leave out.' },
      input: { type: 'object', description: 'The object.' },
    },
  },
  output: anyObject,
  idempotent: true,
} as const satisfies Builtin;

export const combineBuiltin = {
  name: 'transform.combine',
  description: 'Joins several objects or lists into one, and gives it under `target`.',
  input: {
    type: 'object',
    required: ['sources', 'target'],
    properties: {
      sources: { type: 'array', description: 'The values to join. A null, as from a skipped step, is passed over.' },
      target: { type: 'string', minLength: 1, description: 'The dotted path at which the output holds the result.' },
      mode: {
        enum: ['merge', 'concat', 'deep'],
        default: 'merge',
        description:
          '`merge` joins objects, later keys winning; `deep` joins nested objects too; `concat` joins lists.',
      },
    },
  },
  output: anyObject,
  outputFor: ({ target }: JsonObject): JsonObject | undefined =>
    typeof target === 'string' && !target.includes('{') ? closed(target.split('.', 1)) : undefined,
  idempotent: true,
} as const satisfies Builtin;

export const splitBuiltin = {
  name: 'transform.split',
  description: 'Splits text into a list, or an object into `{ extracted, remaining }`.',
  input: {
    type: 'object',
    properties: {
      input: { type: ['string', 'object'], description: 'The text or the object.' },
      source: { type: ['string', 'object'], description: 'Another name for `input`.' },
      by: { type: 'string', description: 'For text: the separator. A comma if absent.' },
      delimiter: { type: 'string', description: 'Another name for `by`.' },
      limit: { type: 'integer', minimum: 1, description: 'For text: the most parts to keep.' },
      keys: { type: 'array', items: { type: 'string' }, description: 'For an object: the keys to extract.' },
    },
  },
  output: { type: ['array', 'object'] },
  problems: ({ input, source }: JsonObject): SettingProblem[] =>
    input === undefined && source === undefined ? [{ path: [], message: 'transform.split needs `input`.' }] : [],
  idempotent: true,
} as const satisfies Builtin;

export const mergeBuiltin = {
  name: 'transform.merge',
  description: 'Gathers named values into a list and a map.',
  input: {
    type: 'object',
    properties: {
      input: { type: ['object', 'array'], description: 'The values, by name.' },
      inputs: { type: ['object', 'array'], description: 'Another name for `input`.' },
      preservePortNames: { type: 'boolean', default: true, description: 'Gives the values by name as `merged`.' },
      outputKey: { type: 'string', description: 'When names are dropped, `merged` holds the list under this key.' },
    },
  },
  output: {
    type: 'object',
    properties: { items: { type: 'array' }, count: { type: 'integer' }, merged: anyObject },
    additionalProperties: false,
  },
  idempotent: true,
} as const satisfies Builtin;

function closed(keys: string[]): JsonObject {
  return { type: 'object', properties: Object.fromEntries(keys.map((key) => [key, {}])), additionalProperties: false };
}
