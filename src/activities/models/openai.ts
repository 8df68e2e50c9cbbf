import { createOpenAI } from '@ai-sdk/openai';
import { type Dialect, type DialectInput, nearestEffort } from './dialect.ts';
import { strictForm } from './strict-schema.ts';

/** The Responses API refuses a lower limit; Chat Completions takes any. */
const leastForResponses = 16;

const effortLevels: [RegExp, string[]][] = [
  [/^gpt-[34]|^chatgpt|^gpt-5-chat/, []],
  [/^gpt-5-pro/, ['high']],
  [/^o\d|^gpt-5(\.1)?-codex/, ['low', 'medium', 'high']],
  [/^gpt-5(-|$)/, ['minimal', 'low', 'medium', 'high']],
  [/^gpt-5\.1(-|$)/, ['none', 'low', 'medium', 'high']],
  [/^gpt-5\./, ['none', 'low', 'medium', 'high', 'xhigh']],
  [/^gpt-/, ['low', 'medium', 'high', 'xhigh', 'max']],
];

export function openai({ id, connection, tools, schema, maxTokens, effort }: DialectInput): Dialect {
  const provider = createOpenAI(connection);
  const strict = schema && strictForm(schema);
  const levels = effortLevels.find(([pattern]) => pattern.test(id))?.[1];
  return {
    model: maxTokens < leastForResponses ? provider.chat(id) : provider.responses(id),
    options: {
      // Only the raw event shows that a response is incomplete when it gives no reason.
      includeRawChunks: true,
      // Strict tools would have every optional field filled in.
      ...(tools.length > 0 && { tools: tools.map((tool) => ({ ...tool, strict: false })) }),
      responseFormat: schema && { type: 'json', schema: strict ?? schema },
      providerOptions: {
        openai: {
          // The conversation is ours to keep, so reasoning comes back encrypted and nothing is left on their side.
          store: false,
          strictJsonSchema: strict !== undefined,
          reasoningEffort: effort && levels ? nearestEffort(effort, levels) : effort,
        },
      },
    },
  };
}
