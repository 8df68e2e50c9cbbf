import type { RemoteProvider } from '../../config/config.ts';
import { estimateInput } from './estimate.ts';
import type { ModelTry } from './model-try.ts';

/** Models that refuse the default `ReplyLength`. The first match holds. */
const knownLimits: [RegExp, number][] = [
  [/(^|[/:])(gpt-3\.5|gpt-4(-|$)|gpt-4o-2024-05-13)|claude-3-(haiku|sonnet|opus)/, 4096],
  [/(^|[/:])((chat)?gpt-4o|gpt-4\.5|gpt-5(\.\d+)?-chat)/, 16_384],
  [/claude-3[-.]5|gemini-(1\.5|2\.0)|(^|\/)gemma-[23]|deepseek-chat/, 8192],
];

/** A number below this in a refusal is a status, the bottom of a range or part of a name. */
const leastLimit = 1000;

/** How providers name a limit that the input and the reply share. */
const windowPhrases = [
  /context (?:length|window|limit)\D{1,12}(?:\d+ \+ \d+ > )?(\d+)/i,
  /max_model_len\D{1,20}(\d+)/,
  /tokens \+ `?max_new_tokens`? must be <= (\d+)/,
  // Groq and OpenAI count the longest reply against an account's tokens for a minute.
  /Request too large.*?\bLimit (\d+)/i,
];

interface Learned {
  reply?: number;
  /** Shared by the input and the reply. */
  window?: number;
}

const learnedByProvider = new WeakMap<RemoteProvider, Map<string, Learned>>();

/** The request's `maxTokens`, lowered to what the model is known to accept. */
export function replyLimit(provider: RemoteProvider, { id, request }: ModelTry): number {
  const { reply = Infinity, window } = learnedByProvider.get(provider)?.get(id) ?? {};
  const known = knownLimits.find(([pattern]) => pattern.test(id))?.[1] ?? Infinity;
  // The margin covers the error of the estimate. With no room at all, the provider's own refusal says so best.
  const room = window ? window - Math.ceil(estimateInput(request) * 1.4) - 256 : 0;
  return Math.min(request.maxTokens, known, reply, room > 0 ? room : Infinity);
}

/** Remembers the limit that a refusal names. True if the same request would now ask for less. */
export function learnLimit(provider: RemoteProvider, attempt: ModelTry, asked: number, refusal: string): boolean {
  const text = refusal.replace(/(?<=\d),(?=\d{3})/g, '');
  const window = Number(windowPhrases.map((phrase) => phrase.exec(text)?.[1]).find(Boolean));
  const isOfReply = /max(imum)?[_ ]?((completion|output|new)[_ ]?)?tokens/i.test(text) && !/per min/i.test(text);
  const named = isOfReply ? (text.match(/(?<![\w-])\d+\b/g) ?? []) : [];
  const limits = named.map(Number).filter((limit) => limit >= leastLimit && limit < asked);
  if (!window && limits.length === 0) return false;
  // Google names the first value past the limit.
  const reply = Math.max(...limits) - (text.includes('exclusive') ? 1 : 0);
  const models = learnedByProvider.get(provider) ?? new Map<string, Learned>();
  learnedByProvider.set(
    provider,
    models.set(attempt.id, { ...models.get(attempt.id), ...(window ? { window } : { reply }) }),
  );
  return replyLimit(provider, attempt) < asked;
}
