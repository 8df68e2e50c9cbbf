import { isObject, type Json, type JsonObject } from '../../json.ts';
import type { Builtin, SettingProblem } from '../definition.ts';
import { isWrittenOut, patternMistake } from './pattern.ts';
import { sourceText } from './source-text.ts';

const normalizer = {
  enum: ['strip-spaces', 'strip-punct', 'collapse-whitespace', 'lower', 'upper', 'trim'],
} as const;

const field = {
  type: 'object',
  required: ['pattern'],
  properties: {
    pattern: {
      type: 'string',
      minLength: 1,
      description: 'A regular expression with a capture group around the value. No lookaround or backreferences.',
    },
    flags: { type: 'string', description: "Replaces the step's `flags` for this field." },
    max: {
      anyOf: [{ type: 'integer', minimum: 1 }, { const: 'all' }],
      default: 1,
      description: 'How many matches to collect for `select` to choose from.',
    },
    select: {
      enum: ['first', 'last', 'min', 'max', 'all'],
      default: 'first',
      description: 'Which of the collected matches to give. `all` gives a list.',
    },
    normalize: {
      anyOf: [normalizer, { type: 'array', items: normalizer }],
      description: 'How to clean the captured text: one way, or a list applied in order.',
    },
    format: {
      enum: ['iso-date', 'iso-number', 'lower', 'upper', 'trim'],
      description: 'How to write the value. `iso-date` reads the day first, from one group or three.',
    },
    exclude: {
      type: 'array',
      items: { type: ['string', 'number'] },
      description: 'Values to pass over, compared after `normalize`.',
    },
    default: { description: 'The value when nothing matches. Null if absent.' },
    contextChars: {
      type: 'integer',
      minimum: 0,
      description: 'Adds this many characters from each side of the match to its evidence.',
    },
  },
} as const;

const outputProperties = {
  _evidence: {
    type: 'object',
    description: 'For each field that matched: `pageIndex`, `matchOffset` and `raw`. A list with `select: all`.',
  },
  _unmatched: { type: 'array', items: { type: 'string' }, description: 'The fields that matched nothing.' },
} as const satisfies JsonObject;

export const regexExtract = {
  name: 'transform.regex-extract',
  description: 'Pulls named fields out of text with regular expressions, and says where each was found.',
  input: {
    type: 'object',
    required: ['input', 'fields'],
    properties: {
      input: sourceText,
      flags: {
        type: 'string',
        default: '',
        description: 'For every field: `i` ignores case, `m` makes `^` and `$` match lines, `s` lets `.` cross them.',
      },
      searchWindow: { type: 'integer', minimum: 1, description: 'Searches only this many leading characters.' },
      fields: {
        type: 'object',
        minProperties: 1,
        additionalProperties: field,
        description: 'What to extract, by the name that it gets in the output.',
      },
    },
  },
  output: { type: 'object', properties: outputProperties, description: 'Each field under its own name.' },
  outputFor: ({ fields }) => {
    if (!isObject(fields)) return undefined;
    const named = Object.fromEntries(Object.keys(fields).map((name) => [name, {}]));
    return { type: 'object', additionalProperties: false, properties: { ...named, ...outputProperties } };
  },
  problems: ({ fields, flags }) =>
    Object.entries(isObject(fields) ? fields : {}).flatMap(([name, settings]) =>
      isObject(settings) ? fieldProblems(name, settings, settings.flags ?? flags) : [],
    ),
  idempotent: true,
} as const satisfies Builtin;

function fieldProblems(
  name: string,
  { pattern, select, max = 1 }: JsonObject,
  flags: Json | undefined,
): SettingProblem[] {
  const problems: SettingProblem[] = [];
  const message = patternMistake(pattern, isWrittenOut(flags) ? flags : '', true);
  if (message) problems.push({ path: ['fields', name, 'pattern'], message });
  if (Object.hasOwn(outputProperties, name)) {
    problems.push({ path: ['fields', name], message: `The name ${name} is taken by the step's own output.` });
  }
  if (select === 'all' && max === 1) {
    problems.push({ path: ['fields', name, 'select'], message: 'select: all needs max: all, or a max above 1.' });
  }
  return problems;
}
