import { readFile } from 'node:fs/promises';
import type { FromSchema } from 'json-schema-to-ts';
import { parse } from 'yaml';
import { FailureError, messageOf } from '../../plan/failure.ts';
import type { Json } from '../../plan/json.ts';
import { conform, describeProblems } from '../../plan/schema.ts';

const words = { type: ['string', 'array'], items: { type: 'string' } } as const;
const count = { type: 'integer', minimum: 0 } as const;

const entrySchema = {
  type: 'object',
  properties: {
    When: {
      type: 'object',
      properties: { Prompt: words, Instructions: words, Result: words, Conversation: words, Model: words },
      additionalProperties: false,
    },
    Text: { type: 'string' },
    Json: {},
    Calls: {
      type: 'array',
      minItems: 1,
      items: {
        type: 'object',
        properties: { Operation: { type: 'string' }, Input: { default: {} } },
        required: ['Operation'],
        additionalProperties: false,
      },
    },
    Error: {
      type: 'object',
      properties: {
        Status: { type: 'integer', default: 500 },
        Message: { type: 'string', default: 'A scripted error.' },
      },
      additionalProperties: false,
    },
    Usage: {
      type: 'object',
      properties: { Input: count, Output: count },
      required: ['Input', 'Output'],
      additionalProperties: false,
    },
  },
  additionalProperties: false,
} as const;

const scriptSchema = {
  type: 'object',
  properties: { Replies: { type: 'array', items: entrySchema } },
  required: ['Replies'],
  additionalProperties: false,
};

export type ScriptEntry = FromSchema<typeof entrySchema>;

const parsed = new Map<string, { text: string; entries: ScriptEntry[] }>();

/** Read for every request, so that an edit needs no restart. */
export async function readScript(path: string): Promise<ScriptEntry[]> {
  try {
    const text = new TextDecoder('utf-8', { fatal: true }).decode(await readFile(path));
    const known = parsed.get(path);
    if (known?.text === text) return known.entries;
    const entries = entriesOf(text);
    parsed.set(path, { text, entries });
    return entries;
  } catch (error) {
    const [reason] = messageOf(error).split(/:?\n/);
    throw new FailureError('invalid_script', `The replies in ${path} cannot be used: ${reason}`, {
      delivery: 'unsent',
    });
  }
}

function entriesOf(text: string): ScriptEntry[] {
  const written = parse(text.replace(/\r\n?/g, '\n'), { logLevel: 'error' }) as Json;
  const { value, problems } = conform(scriptSchema, Array.isArray(written) ? { Replies: written } : written);
  if (problems.length > 0) throw new Error(describeProblems(problems));
  const entries = (value as { Replies: unknown }).Replies as ScriptEntry[];
  const unclear = entries.findIndex(
    (entry) => [entry.Calls ?? entry.Text, entry.Json, entry.Error].filter((part) => part !== undefined).length !== 1,
  );
  if (unclear >= 0)
    throw new Error(`Replies[${unclear}] needs exactly one of Text, Json, Calls (which may have Text) and Error`);
  return entries;
}
