import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import type { Dialect, DialectInput } from './dialect.ts';

/** OpenAI's reasoning models, as gateways and Azure serve them. */
const reasoningModel = /(^|\/)(o\d(-|$)|gpt-(?!5-chat)[5-9])/;

/** Groq refuses a reply that comes back with its reasoning, which others need in order to go on after a tool call. */
const refusesReasoning = /\/\/api\.groq\.com\//;

const mistralModel = /(mi[sx]|minis|magis|codes|devs|pix)tral/i;

type WireMessage = { role: string; tool_call_id?: string; tool_calls?: { id: string }[] };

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
      ...(mistralModel.test(id) && { messages: forMistral(body.messages) }),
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

/** Wherever it is served, Mistral takes only call ids of nine letters and digits, and no user's turn after a result. */
function forMistral(messages: WireMessage[]): object[] {
  const ids = new Map<string, string>();
  const short = (id: string): string => {
    if (!ids.has(id)) ids.set(id, `call${String(ids.size).padStart(5, '0')}`);
    return ids.get(id) ?? id;
  };
  return messages.flatMap((message, index) => [
    ...(message.role === 'user' && messages[index - 1]?.role === 'tool'
      ? [{ role: 'assistant', content: 'Noted.' }]
      : []),
    {
      ...message,
      tool_call_id: message.tool_call_id && short(message.tool_call_id),
      tool_calls: message.tool_calls?.map((call) => ({ ...call, id: short(call.id) })),
    },
  ]);
}
