import type { LanguageModelV3StreamPart, LanguageModelV3Usage, SharedV3ProviderMetadata } from '@ai-sdk/provider';
import { estimateTokens } from '../../plan/conversation.ts';
import { copy, isObject, type Json } from '../../plan/json.ts';
import type { ToolCall } from '../../plan/message.ts';
import { jsonOrText } from '../tools/http-body.ts';
import { estimateInput } from './estimate.ts';
import type { ModelTry, Reply, Tokens } from './model-try.ts';
import { freshId, type NativePart } from './prompt.ts';
import { unwrap, type WireSchema } from './wire-schema.ts';
import type { WireTools } from './wire-tools.ts';

type Prose = Extract<NativePart, { text: string }>;

/** Gathers a streamed reply, and knows what it has cost even if it breaks off. */
export class ReplyStream {
  readonly #attempt: ModelTry;
  readonly #tools: WireTools;
  readonly #parts: NativePart[] = [];
  readonly #prose = new Map<string, Prose>();
  readonly #calls: ToolCall[] = [];
  readonly #callIds = new Set<string>();
  #generated = '';
  #incomplete = false;
  #usage: LanguageModelV3Usage | undefined;
  #finish: Reply['finish'] | undefined;

  constructor(attempt: ModelTry, tools: WireTools) {
    this.#attempt = attempt;
    this.#tools = tools;
  }

  /** Throws unless the provider says that the reply is over. */
  async read(stream: ReadableStream<LanguageModelV3StreamPart>, answer: WireSchema | undefined): Promise<Reply> {
    const ceiling = this.#attempt.config.ceilings.ValueSize;
    for await (const part of stream) {
      this.#take(part);
      if (this.#generated.length > ceiling)
        throw new Error(`the reply is larger than the ValueSize ceiling of ${ceiling} bytes`);
    }
    if (!this.#finish) throw new Error('the stream stopped before the reply was complete');

    const text = this.#parts.map((part) => (part.type === 'text' ? part.text : '')).join('');
    const structured = answer !== undefined && this.#calls.length === 0;
    const parts = this.#parts.filter(
      (part) => part.type !== 'text' || part.text.trim() || part.providerOptions?.google,
    );
    const attached = parts.some((part) => part.type === 'reasoning' || part.providerOptions);
    return {
      finish: this.#finish,
      message: {
        role: 'assistant',
        text: structured ? jsonText(text, answer) : text,
        calls: this.#calls,
        ...(structured && { structured }),
        ...(attached && { native: { provider: this.#attempt.providerName, content: copy(parts) as Json } }),
      },
    };
  }

  /** As reported, else estimated. Undefined if the model never began. */
  tokens(): Tokens | undefined {
    const { inputTokens, outputTokens } = this.#usage ?? {};
    if (!this.#finish && !this.#generated && !inputTokens?.total) return undefined;
    return {
      input: inputTokens?.total || estimateInput(this.#attempt.request),
      output: outputTokens?.total || Math.min(estimateTokens(this.#generated), this.#attempt.request.maxTokens),
    };
  }

  #take(part: LanguageModelV3StreamPart): void {
    switch (part.type) {
      case 'text-start':
      case 'text-delta':
      case 'text-end':
      case 'reasoning-start':
      case 'reasoning-delta':
      case 'reasoning-end': {
        const type = part.type.startsWith('text') ? 'text' : 'reasoning';
        const key = `${type} ${part.id}`;
        const prose = this.#prose.get(key) ?? this.#begin(key, type);
        attach(prose, part.providerMetadata);
        if (part.type.endsWith('end')) this.#prose.delete(key);
        if (!('delta' in part) || !part.delta) return;
        prose.text += part.delta;
        this.#generated += part.delta;
        if (type === 'text') this.#attempt.onText(part.delta);
        return;
      }
      case 'tool-input-delta':
        this.#generated += part.delta;
        return;
      case 'tool-call': {
        const call: NativePart = { type: 'tool-call', id: freshId(part.toolCallId, this.#callIds) };
        attach(call, part.providerMetadata);
        this.#parts.push(call);
        this.#calls.push(this.#tools.read(call.id, part.toolName, part.input));
        this.#generated += part.toolName;
        return;
      }
      case 'finish': {
        const { unified, raw } = part.finishReason;
        this.#usage = part.usage;
        if (unified === 'error' || raw === 'error') throw new Error(`the reply ended with ${raw ?? 'an error'}`);
        // With no reason from the provider, `other` is all that shows of a stream that just stopped.
        if (unified === 'other' && !raw) return;
        this.#finish =
          unified === 'length' || (this.#incomplete && !raw)
            ? 'length'
            : unified === 'content-filter'
              ? 'filtered'
              : 'stop';
        return;
      }
      case 'raw':
        this.#incomplete ||=
          isObject(part.rawValue) && isObject(part.rawValue.response) && part.rawValue.response.status === 'incomplete';
        return;
      case 'error':
        throw part.error;
    }
  }

  #begin(key: string, type: Prose['type']): Prose {
    const prose: Prose = { type, text: '' };
    this.#prose.set(key, prose);
    this.#parts.push(prose);
    return prose;
  }
}

function attach(part: NativePart, metadata: SharedV3ProviderMetadata = {}): void {
  for (const [provider, values] of Object.entries(metadata)) {
    const given = Object.entries(values).filter(([, value]) => value !== undefined && value !== null);
    if (given.length === 0) continue;
    const merged = { ...part.providerOptions?.[provider], ...Object.fromEntries(given) };
    part.providerOptions = { ...part.providerOptions, [provider]: merged };
  }
}

/** A model that is only asked for JSON, not held to it, tends to put it in a code fence. */
function jsonText(text: string, { wrapped }: WireSchema): string {
  const bare = /^```(?:json)?\s(.*)```$/is.exec(text.trim())?.[1]?.trim() ?? text;
  const value = wrapped ? jsonOrText(bare) : bare;
  return value === bare ? bare : JSON.stringify(unwrap(value));
}
