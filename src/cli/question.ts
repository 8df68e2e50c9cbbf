import { createInterface } from 'node:readline';
import { editType } from '../client/review-edits.ts';
import { asText, isObject, type Json, type JsonObject } from '../plan/json.ts';
import type { Review } from '../plan/review.ts';
import { conform, describeProblems } from '../plan/schema.ts';
import { type Answer, type OpenWait, resultSchemaOf } from '../plan/wait.ts';
import { describeWait } from './describe.ts';
import { note, oneLine, paint } from './terminal.ts';

/** Shows a prompt and gives the line typed. Throws `Leaving` if the person stops answering. */
type Prompt = (label: string) => Promise<string>;

class Leaving {
  constructor(readonly answer?: Answer) {}
}

const decline: Answer = { decline: true };

/** Asks a wait's question on the terminal. Undefined: the person left it open. */
export async function askInPlace(wait: OpenWait, signal: AbortSignal): Promise<Answer | undefined> {
  note(`\n${describeWait(wait)}`, 'bold');
  note('Type /decline to refuse, or press Ctrl-D to answer later.', 'dim');
  const terminal = createInterface({ input: process.stdin, output: process.stderr, signal });
  const lines = terminal.on('SIGINT', () => terminal.close())[Symbol.asyncIterator]();
  const prompt: Prompt = async (label) => {
    terminal.setPrompt(paint('cyan', `${oneLine(label, 200)}: `));
    terminal.prompt();
    const { done, value } = await lines.next();
    if (done) throw new Leaving();
    if (value.trim() === '/decline') throw new Leaving(decline);
    return value.trim();
  };
  try {
    return await answerOf(wait, prompt);
  } catch (error) {
    if (error instanceof Leaving) return error.answer;
    throw error;
  } finally {
    terminal.close();
    note('');
  }
}

async function answerOf({ kind, schema, input }: OpenWait, prompt: Prompt): Promise<Answer> {
  switch (kind) {
    case 'Question':
      return { value: (await askValue(prompt, '', schema, true)) ?? null };
    case 'Approval':
      return (await askValue(prompt, 'Approve', { type: 'boolean' }, true)) ? { value: {} } : decline;
    case 'Clarification':
      if (!(await askValue(prompt, 'Grant more', { type: 'boolean' }, true))) return decline;
      return { value: (await askValue(prompt, '', schema)) ?? {} };
    case 'Interrupted': {
      const choice = await askValue(prompt, 'What now', { enum: ['retry', 'give its result', 'fail'] }, true);
      if (choice === 'fail') return decline;
      if (choice === 'retry') return { value: { Retry: true } };
      const returns = resultSchemaOf(schema);
      return {
        value: { Result: (await askValue(prompt, 'Result', returns, Object.keys(returns).length > 0)) ?? null },
      };
    }
    case 'Review': {
      const choice = await askValue(prompt, 'Review', { enum: ['approve', 'edit', 'reject'] }, true);
      return choice === 'reject'
        ? decline
        : { value: { edits: choice === 'edit' ? await askEdits(prompt, input as Review) : {} } };
    }
  }
}

async function askEdits(prompt: Prompt, review: Review): Promise<JsonObject> {
  const { fields } = review;
  const example = fields.find((field) => field.needsReview)?.pointer;
  const edits: [string, Json][] = [];
  for (;;) {
    const name = await prompt(`Field to change, such as ${example} (Enter to finish)`);
    if (!name) return Object.fromEntries(edits);
    const field = fields.find(({ pointer }) => pointer === name || pointer === `/${name}`);
    if (field) {
      const type = editType(field, review);
      edits.push([
        field.pointer,
        (await askValue(prompt, 'New value, or Enter for null', type ? { type } : {})) ?? null,
      ]);
    } else note(`There is no field ${name}.`, 'red');
  }
}

/** An object is asked for field by field. Undefined: an optional value was left out. */
async function askValue(prompt: Prompt, name: string, schema: JsonObject, required = false): Promise<Json | undefined> {
  if (isObject(schema.properties) && (required || !name)) {
    const entries: [string, Json][] = [];
    for (const [key, inner] of Object.entries(schema.properties)) {
      const needed = Array.isArray(schema.required) && schema.required.includes(key);
      const value = await askValue(prompt, name ? `${name}.${key}` : key, isObject(inner) ? inner : {}, needed);
      if (value !== undefined) entries.push([key, value]);
    }
    return Object.fromEntries(entries);
  }
  if (typeof schema.description === 'string') note(schema.description, 'dim');
  for (;;) {
    const text = await prompt(`${name || 'Answer'}${hintOf(schema, required)}`);
    if (!text && (!required || schema.default !== undefined)) return schema.default;
    if (!text) continue;
    const value = read(text, schema);
    // A reference resolves only within the whole schema, against which the answer is checked when it is sent.
    const { problems } = JSON.stringify(schema).includes('"$ref"') ? { problems: [] } : conform(schema, value);
    if (!problems.length) return value;
    note(describeProblems(problems), 'red');
  }
}

function hintOf({ type, enum: choices, default: fallback }: JsonObject, required: boolean): string {
  const forms: Record<string, string> = { boolean: 'y/n', string: '', array: 'a JSON list', object: 'JSON' };
  const form = Array.isArray(choices)
    ? choices.map(asText).join(' / ')
    : typeof type === 'string' && (forms[type] ?? type);
  const absent = fallback === undefined ? !required && 'optional' : `default ${asText(fallback)}`;
  const hint = [form, absent].filter(Boolean).join(', ');
  return hint && ` (${hint})`;
}

/** A choice may be cut short while it stays unique. Text that is not JSON is a string. */
function read(text: string, schema: JsonObject): Json {
  const lower = text.toLowerCase();
  if (Array.isArray(schema.enum)) {
    const exact = schema.enum.find((choice) => asText(choice) === text);
    const [only, another] = schema.enum.filter((choice) => asText(choice).toLowerCase().startsWith(lower));
    return exact ?? (only !== undefined && another === undefined ? only : text);
  }
  if (schema.type === 'boolean' && /^(y|yes|n|no)$/.test(lower)) return lower.startsWith('y');
  if (schema.type === 'string') return text;
  try {
    return JSON.parse(text) as Json;
  } catch {
    return text;
  }
}
