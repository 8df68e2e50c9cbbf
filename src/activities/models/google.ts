import { createGoogleGenerativeAI } from '@ai-sdk/google';
import type { JSONObject } from '@ai-sdk/provider';
import type { JsonObject } from '../../plan/json.ts';
import { type Dialect, type DialectInput, nearestEffort, thinkingBudget } from './dialect.ts';

/** The least that a 2.5 model takes, unless it can stop thinking. */
const leastBudget = 512;

export function google({ id, connection, tools, schema, maxTokens, effort }: DialectInput): Dialect {
  // Gemma has no JSON mode, and most Gemini models refuse it beside tools.
  const held = schema !== undefined && tools.length === 0 && !id.includes('gemma');
  // The SDK would turn schemas into a subset of OpenAPI that has no maps, recursion or bounds. The API takes JSON Schema too.
  const withSchemas: typeof fetch = (url, init) => {
    const body = JSON.parse(String(init?.body)) as { generationConfig: JsonObject; tools?: object[] };
    if (held) body.generationConfig.responseJsonSchema = schema;
    if (tools.length > 0) {
      const functionDeclarations = tools.map(({ name, description = '', inputSchema }) => ({
        name,
        description,
        parametersJsonSchema: inputSchema,
      }));
      body.tools = [{ functionDeclarations }];
    }
    return connection.fetch(url, { ...init, body: JSON.stringify(body) });
  };
  return {
    model: createGoogleGenerativeAI({ ...connection, ...((held || tools.length > 0) && { fetch: withSchemas }) })(id),
    spellOutSchema: !held,
    options: {
      tools: undefined,
      responseFormat: held ? { type: 'json' } : undefined,
      providerOptions: { google: { thinkingConfig: effort ? thinkingFor(id, effort, maxTokens) : undefined } },
    },
  };
}

function thinkingFor(id: string, effort: string, maxTokens: number): JSONObject | undefined {
  if (/gemma|gemini-(1|2\.0)/.test(id)) return undefined;
  const isPro = id.includes('-pro');
  if (id.includes('gemini-2.5')) {
    return {
      thinkingBudget: effort === 'none' && !isPro ? 0 : Math.max(leastBudget, thinkingBudget(effort, maxTokens)),
    };
  }
  return { thinkingLevel: nearestEffort(effort, isPro ? ['low', 'high'] : ['minimal', 'low', 'medium', 'high']) };
}
