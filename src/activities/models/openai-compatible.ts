import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import type { Dialect, DialectInput } from './dialect.ts';

/** OpenAI's reasoning models, as gateways and Azure serve them. */
const reasoningModel = /(^|\/)(o\d(-|$)|gpt-(?!5-chat)[5-9])/;

/** Groq refuses a reply that comes back with its reasoning, which others need in order to go on after a tool call. */
const refusesReasoning = /\/\/api\.groq\.com\//;

export function openaiCompatible({ id, connection, tools, schema, effort }: DialectInput): Dialect {
  const provider = createOpenAICompatible({
    ...connection,
    // The SDK files Gemini's thought signatures under this name, but sends back only those filed under `google`.
    name: 'google',
    includeUsage: true,
    supportsStructuredOutputs: true,
    transformRequestBody: (body) => ({
      ...body,
      ...(reasoningModel.test(id) && {
        temperature: undefined,
        max_tokens: undefined,
        max_completion_tokens: body.max_tokens,
      }),
      ...(refusesReasoning.test(connection.baseURL) && {
        messages: body.messages.map((message: object) => ({ ...message, reasoning_content: undefined })),
      }),
    }),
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
