import { createAnthropic } from '@ai-sdk/anthropic';
import type { JsonObject } from '../../plan/json.ts';
import { type Dialect, type DialectInput, nearestEffort, thinkingBudget } from './dialect.ts';

const leastBudget = 1024;
const neverThinks = /claude-3-(?!7)/;
const takesBudget = /claude-3-7|claude-(sonnet|opus|haiku)-4(-[015]|-\d{8}|$)/;

export function anthropic({ id, connection, schema, maxTokens, effort }: DialectInput): Dialect {
  const model = createAnthropic(connection)(id);
  const thinking = thinkingFor(id, effort, maxTokens);
  if (!thinking) return { model, options: { responseFormat: schema && { type: 'json', schema } } };
  // The SDK asks for some schemas through a forced tool call, which is refused while the model thinks.
  return {
    model,
    spellOutSchema: true,
    // The SDK adds the budget on top of the limit.
    options: { maxOutputTokens: maxTokens - thinking.budget, providerOptions: { anthropic: thinking.options } },
  };
}

function thinkingFor(
  id: string,
  effort: string | undefined,
  maxTokens: number,
): { budget: number; options: JsonObject } | undefined {
  if (!effort || effort === 'none' || neverThinks.test(id)) return undefined;
  if (takesBudget.test(id)) {
    const budget = thinkingBudget(effort, maxTokens);
    return budget < leastBudget
      ? undefined
      : { budget, options: { thinking: { type: 'enabled', budgetTokens: budget } } };
  }
  const levels = ['low', 'medium', 'high', ...(id.includes('-4-6') ? [] : ['xhigh']), 'max'];
  return { budget: 0, options: { thinking: { type: 'adaptive' }, effort: nearestEffort(effort, levels) ?? 'high' } };
}
