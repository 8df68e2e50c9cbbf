import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import type { Dialect, DialectInput } from './dialect.ts';

/** OpenAI's reasoning models, as gateways and Azure serve them. */
const reasoningModel = /(^|\/)(o\d(-|$)|gpt-(?!5-chat)[5-9])/;

export function openaiCompatible({ id, connection, tools, schema, effort }: DialectInput): Dialect {
  const provider = createOpenAICompatible({
    ...connection,
    // The SDK files Gemini's thought signatures under this name, but sends back only those filed under `google`.
    name: 'google',
    includeUsage: true,
    supportsStructuredOutputs: true,
    transformRequestBody: (body) =>
      reasoningModel.test(id)
        ? { ...body, temperature: undefined, max_tokens: undefined, max_completion_tokens: body.max_tokens }
        : body,
  });
  return {
    model: provider.chatModel(id),
    // Local servers turn a schema into a grammar: the model never reads its descriptions, and cannot call a tool under it.
    spellOutSchema: true,
    options: {
      responseFormat: schema && tools.length === 0 ? { type: 'json', schema } : undefined,
      providerOptions: { openaiCompatible: { strictJsonSchema: false, reasoningEffort: effort } },
    },
  };
}
