import type { LanguageModelV3, LanguageModelV3CallOptions, LanguageModelV3FunctionTool } from '@ai-sdk/provider';
import type { RemoteProvider } from '../../config/config.ts';
import type { JsonObject } from '../../plan/json.ts';

export const defaultBaseUrls: Record<RemoteProvider['kind'], string> = {
  OpenAI: 'https://api.openai.com/v1',
  OpenAICompatible: 'https://api.openai.com/v1',
  Anthropic: 'https://api.anthropic.com/v1',
  Google: 'https://generativelanguage.googleapis.com/v1beta',
};

export interface DialectInput {
  id: string;
  connection: { baseURL: string; apiKey: string; fetch: typeof fetch };
  tools: LanguageModelV3FunctionTool[];
  /** Of the reply, with an object at its root. */
  schema: JsonObject | undefined;
  maxTokens: number;
  effort: string | undefined;
}

/** How one kind of provider is asked. */
export interface Dialect {
  model: LanguageModelV3;
  /** Overrides the options that all kinds share. */
  options: Partial<LanguageModelV3CallOptions>;
  /** The schema goes into the instructions, because the provider will not show it to the model. */
  spellOutSchema?: boolean;
}

const efforts = ['none', 'minimal', 'low', 'medium', 'high', 'xhigh', 'max'];
const thinkingTokens = [0, 1024, 2048, 8192, 16_384, 24_576, 24_576];

/** The least of a model's levels that is at least `effort`, else its highest. */
export function nearestEffort(effort: string, levels: string[]): string | undefined {
  return levels.find((level) => efforts.indexOf(level) >= efforts.indexOf(effort)) ?? levels.at(-1);
}

/** For models that take a number of tokens in place of an effort. It leaves half of the reply for the answer. */
export function thinkingBudget(effort: string, maxTokens: number): number {
  return Math.min(thinkingTokens[efforts.indexOf(effort)] ?? 0, Math.floor(maxTokens / 2));
}
