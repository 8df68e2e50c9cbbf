import type { LanguageModelV3CallOptions } from '@ai-sdk/provider';
import type { RemoteProvider } from '../../config/config.ts';
import { FailureError } from '../../plan/failure.ts';
import { configuredFetch } from '../tools/connections.ts';
import { readCredential } from '../tools/secrets.ts';
import { type Dialect, type DialectInput, defaultBaseUrls } from './dialect.ts';
import type { ModelTry, TryOutcome } from './model-try.ts';
import { promptOf } from './prompt.ts';
import { providerFailure } from './provider-failure.ts';
import { replyLimit } from './reply-limit.ts';
import { ReplyStream } from './reply-stream.ts';
import { Slots } from './slots.ts';
import { wireSchema } from './wire-schema.ts';
import { WireTools } from './wire-tools.ts';

const dialects: Record<RemoteProvider['kind'], () => Promise<(input: DialectInput) => Dialect>> = {
  OpenAI: async () => (await import('./openai.ts')).openai,
  Anthropic: async () => (await import('./anthropic.ts')).anthropic,
  Google: async () => (await import('./google.ts')).google,
  OpenAICompatible: async () => (await import('./openai-compatible.ts')).openaiCompatible,
};

/** A model may name its reply limit, its context window and its account's limit, one after another. */
const mostRefusals = 3;

const slotsByProvider = new WeakMap<RemoteProvider, Slots>();

export function askRemote(provider: RemoteProvider, attempt: ModelTry): Promise<TryOutcome> {
  const slots = slotsByProvider.get(provider) ?? new Slots(provider.concurrency ?? Infinity);
  slotsByProvider.set(provider, slots);
  return slots.hold(attempt.signal, async () => {
    // A refusal of the reply's length costs nothing and names the limit, so the request is made again to fit.
    for (let refusals = 0; ; refusals++) {
      const outcome = await send(provider, attempt);
      if (refusals === mostRefusals || !('failure' in outcome) || outcome.failure.code !== 'reply_limit')
        return outcome;
    }
  });
}

/** Uses the AI SDK's providers directly: the layer above them retries, downloads files and runs tools. */
async function send(provider: RemoteProvider, attempt: ModelTry): Promise<TryOutcome> {
  const { request, id, signal } = attempt;
  const apiKey = keyOf(provider, attempt);
  const baseURL = provider.baseUrl ?? defaultBaseUrls[provider.kind];
  const tools = new WireTools(request.tools);
  const answer = request.schema && wireSchema(request.schema);
  const maxTokens = replyLimit(provider, attempt);
  const { model, options, spellOutSchema } = (await dialects[provider.kind]())({
    id,
    connection: { baseURL, apiKey, fetch: configuredFetch(provider.timeoutMs) },
    tools: tools.definitions,
    schema: answer?.schema,
    maxTokens,
    effort: request.reasoningEffort,
  });

  const format =
    answer &&
    spellOutSchema &&
    `Give your final answer as JSON alone, with no other text. It must satisfy this JSON Schema:\n${JSON.stringify(answer.schema)}`;
  const system = [request.instructions?.trim() && request.instructions, format].filter(Boolean).join('\n\n');
  const conversation = await promptOf(attempt, tools);
  const over = new AbortController();
  const call: LanguageModelV3CallOptions = {
    prompt: system ? [{ role: 'system', content: system }, ...conversation] : conversation,
    tools: tools.definitions.length > 0 ? tools.definitions : undefined,
    maxOutputTokens: maxTokens,
    temperature: request.temperature,
    abortSignal: AbortSignal.any([signal, over.signal]),
    ...options,
  };

  const stream = new ReplyStream(attempt, tools);
  try {
    const reply = await stream.read((await model.doStream(call)).stream, answer);
    return { reply, tokens: stream.tokens() };
  } catch (error) {
    // The provider must stop writing, and billing, a reply that nobody reads.
    over.abort();
    return { failure: providerFailure(error, { provider, baseURL, maxTokens }, attempt), tokens: stream.tokens() };
  }
}

function keyOf({ apiKey, baseUrl }: RemoteProvider, { config, providerName }: ModelTry): string {
  if (apiKey) return readCredential(config, apiKey, `The API key of ${providerName}`);
  // An empty key keeps the SDK from reading one from the environment that was meant for another server.
  if (baseUrl) return '';
  throw new FailureError('missing_secret', `The provider ${providerName} needs an ApiKey in stepwell.yaml.`, {
    delivery: 'unsent',
  });
}
