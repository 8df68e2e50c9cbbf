import { estimateTokens } from '../../plan/conversation.ts';
import { FailureError, isRetryableStatus } from '../../plan/failure.ts';
import { deepEqual, type Json } from '../../plan/json.ts';
import type { Message, ModelRequest, ReplyMessage } from '../../plan/message.ts';
import { conform } from '../../plan/schema.ts';
import { excerpt } from '../tools/secrets.ts';
import { contentOf, estimateInput } from './estimate.ts';
import type { ModelTry, TryOutcome } from './model-try.ts';
import { readScript, type ScriptEntry } from './script-file.ts';

type Subjects = Record<keyof NonNullable<ScriptEntry['When']>, string>;

/** Plays the first entry that fits. The choice rests on the request alone, so it is the same after a restart. */
export async function playScript(path: string, { request, model, id, config, onText }: ModelTry): Promise<TryOutcome> {
  const subjects = subjectsOf(request, id);
  const fitting = (await readScript(path)).filter((entry) => holds(entry, subjects) && fits(entry, request));
  // Entries for other steps' schemas are passed over; one that breaks the schema is played only for want of another.
  const entry = fitting.find((candidate) => satisfiesSchema(candidate, request)) ?? fitting[0];
  if (!entry) {
    const needed = request.schema ? 'Json' : 'Text';
    const message = `No reply in ${path} fits this request. Add an entry with ${needed} for the prompt "${excerpt(config, subjects.Prompt, 200)}".`;
    throw new FailureError('no_scripted_reply', message, { delivery: 'unsent' });
  }
  if (entry.Error) {
    const { Status: status, Message } = entry.Error;
    throw new FailureError('model_error', `${model} answered ${status}: ${Message}`, {
      status,
      retryable: isRetryableStatus(status),
    });
  }

  const whole = replyOf(entry, request);
  const output = entry.Usage?.Output ?? estimateTokens(contentOf(whole));
  const cut = output > request.maxTokens;
  const message = cut
    ? { ...whole, text: whole.text.slice(0, Math.floor((whole.text.length * request.maxTokens) / output)), calls: [] }
    : whole;
  if (message.text) onText(message.text);
  return {
    reply: { message, finish: cut ? 'length' : 'stop' },
    tokens: { input: entry.Usage?.Input ?? estimateInput(request), output: Math.min(output, request.maxTokens) },
  };
}

function subjectsOf({ instructions = '', messages }: ModelRequest, id: string): Subjects {
  const joined = (some: Message[]): string => some.map(contentOf).join('\n');
  const sinceReply = messages.slice(messages.findLastIndex(({ role }) => role === 'assistant') + 1);
  return {
    Prompt: messages.findLast((message) => message.role === 'user')?.text ?? '',
    Instructions: instructions,
    Result: joined(sinceReply.filter(({ role }) => role !== 'user')),
    Conversation: joined(messages),
    Model: id,
  };
}

function holds({ When = {} }: ScriptEntry, subjects: Subjects): boolean {
  return Object.entries(When).every(([subject, phrases]) => {
    const text = subjects[subject as keyof Subjects].toLowerCase();
    return [phrases].flat().every((phrase) => text.includes(phrase.toLowerCase()));
  });
}

/** Calls fit once for each prompt, so that the entry after them gives the answer. */
function fits(entry: ScriptEntry, { schema, tools, messages }: ModelRequest): boolean {
  if (entry.Error) return true;
  if (!entry.Calls) return (entry.Json === undefined) === (schema === undefined);
  const sincePrompt = messages.slice(messages.findLastIndex(({ role }) => role === 'user') + 1);
  const made = sincePrompt.flatMap((message) => (message.role === 'assistant' ? message.calls : []));
  return (
    entry.Calls.every(({ Operation }) => tools.some(({ name }) => name === Operation)) &&
    !entry.Calls.every(({ Operation, Input }) =>
      made.some((call) => call.operation === Operation && deepEqual(call.input, Input as Json)),
    )
  );
}

function satisfiesSchema(entry: ScriptEntry, { schema }: ModelRequest): boolean {
  return !schema || entry.Json === undefined || conform(schema, entry.Json as Json).problems.length === 0;
}

function replyOf(entry: ScriptEntry, { messages }: ModelRequest): ReplyMessage {
  if (entry.Json !== undefined)
    return { role: 'assistant', text: JSON.stringify(entry.Json), calls: [], structured: true };
  const calls = (entry.Calls ?? []).map(({ Operation, Input }, index) => ({
    id: `call_${messages.length}_${index}`,
    operation: Operation,
    input: Input as Json,
  }));
  return { role: 'assistant', text: entry.Text ?? '', calls };
}
