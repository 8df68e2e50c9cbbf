import type { Message, ResultMessage, ToolCall } from './message.ts';

/** A conversation as the interpreter holds it. The text lives in the store, so a copy is little more than a head. */
export interface Conversation {
  /** The id of the last stored message. */
  head: string | null;
  /** Messages after the head, which the next model call or the end of the turn stores. */
  pending: Message[];
  length: number;
  /** About how many tokens a model would read. */
  tokens: number;
  /** The last reply's calls that have no result in the conversation yet. */
  open: OpenCall[];
  /** The model's last text of this turn. */
  text: string | null;
  /** Whether the conversation ends on that text. */
  answered: boolean;
  /** The model's calls were run and there were none, so an empty list is not data to deliver. */
  ranNone?: boolean;
}

export interface OpenCall extends ToolCall {
  /** The operations that the reply was offered. */
  offered: string[];
  ran?: boolean;
  /** Why the step that was running it stopped. */
  stopped?: string;
}

/** What outlasts a turn. */
export type StoredConversation = Pick<Conversation, 'head' | 'length' | 'tokens'>;

export const emptyConversation: StoredConversation = { head: null, length: 0, tokens: 0 };

export function openConversation(stored: StoredConversation = emptyConversation): Conversation {
  return { ...stored, pending: [], open: [], text: null, answered: false };
}

export function copyConversation(conversation: Conversation): Conversation {
  return { ...conversation, pending: [...conversation.pending], open: conversation.open.map((call) => ({ ...call })) };
}

/** About what a provider charges for one page's image. */
export const tokensInAttachment = 1600;

/** Four ASCII characters make a token; any other character makes one by itself. */
export function estimateTokens(value: unknown): number {
  const text = typeof value === 'string' ? value : (JSON.stringify(value) ?? '');
  const ascii = text.replace(/[^ -~\s]+/g, '').length;
  return Math.ceil(ascii / 4) + text.length - ascii;
}

/** Takes account of a message that the store already holds. */
export function noteMessage(conversation: Conversation, message: Message, offered: string[] = []): void {
  conversation.length++;
  conversation.tokens += estimateTokens(message.role === 'user' ? message.text : message);
  conversation.answered = false;
  conversation.ranNone = false;
  if (message.role === 'result') conversation.open = conversation.open.filter((call) => call.id !== message.id);
  if (message.role !== 'assistant') return;
  conversation.open = message.calls.map((call) => ({ ...call, offered }));
  if (message.structured) return;
  conversation.answered = message.calls.length === 0;
  if (message.text || conversation.answered) conversation.text = message.text;
}

export function addMessage(conversation: Conversation, message: Message, offered: string[] = []): void {
  conversation.pending.push(message);
  noteMessage(conversation, message, offered);
}

/** Results for the open calls that were taken up, so that the model is not told that they never ran. */
export function undeliveredResults(conversation: Conversation): ResultMessage[] {
  const result = 'The call was made, but the workflow did not pass its outcome on.';
  return conversation.open.flatMap(({ id, ran, stopped }): ResultMessage[] => {
    if (ran) return [{ role: 'result', id, result }];
    return stopped ? [{ role: 'result', id, error: `The call did not finish. ${stopped}` }] : [];
  });
}
