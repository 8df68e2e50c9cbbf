import { addMessage, type Conversation } from '../../plan/conversation.ts';
import { asText, isObject, type Json } from '../../plan/json.ts';
import type { ResultMessage } from '../../plan/message.ts';
import type { Say } from '../../plan/node.ts';
import type { Context } from '../context.ts';
import { read } from '../names.ts';

export function runSay({ role, value, label }: Say, context: Context): Json {
  const { conversation } = context;
  const said = read(value, context);
  if (role === 'request') addMessage(conversation, { role: 'user', text: requestText(said) });
  else {
    const data = { role: 'data' as const, label: label ?? context.step?.name ?? 'Result', value: said };
    for (const message of toolResults(conversation, said) ?? [data]) addMessage(conversation, message);
  }
  return context.feed;
}

function requestText(request: Json): string {
  if (!isObject(request) || typeof request.Prompt !== 'string') return asText(request);
  const { Prompt, ...rest } = request;
  return Object.keys(rest).length ? `${Prompt}\n\n${JSON.stringify(rest)}` : Prompt;
}

/** The messages for a value that is the results of the model's open calls; undefined for any other value. */
function toolResults({ open, ranNone }: Conversation, value: Json): ResultMessage[] | undefined {
  if (!Array.isArray(value) || (value.length === 0 && !ranNone)) return undefined;
  const unanswered = new Set(open.map((call) => call.id));
  const messages: ResultMessage[] = [];
  for (const entry of value) {
    if (!isObject(entry) || typeof entry.Id !== 'string' || !unanswered.delete(entry.Id)) return undefined;
    if (entry.Error !== undefined) messages.push({ role: 'result', id: entry.Id, error: asText(entry.Error) });
    else if (entry.Result !== undefined) messages.push({ role: 'result', id: entry.Id, result: entry.Result });
    else return undefined;
  }
  return messages;
}
