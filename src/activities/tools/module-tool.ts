import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import type { Config } from '../../config/config.ts';
import { type DefinedTool, isDefinedTool } from '../../plan/define-tool.ts';
import { FailureError, isRetryableStatus, messageOf } from '../../plan/failure.ts';
import { isObject, type Json } from '../../plan/json.ts';
import type { ToolDescription } from '../../plan/operation.ts';
import { conform, describeProblems } from '../../plan/schema.ts';
import type { ToolContext } from '../tool-context.ts';
import { excerpt, readSecret } from './secrets.ts';

/** The tools that the config's module exports, by name. */
export async function loadTools(config: Config): Promise<Map<string, DefinedTool>> {
  const tools = new Map<string, DefinedTool>();
  if (!config.tools) return tools;
  try {
    const { createJiti } = await import('jiti');
    // The module may import this package even from a project that has not installed it.
    const root = dirname(createRequire(import.meta.url).resolve('stepwell/package.json'));
    const jiti = createJiti(config.tools, { alias: { stepwell: join(root, 'dist/index.js') }, interopDefault: false });
    for (const [exportName, value] of Object.entries(await jiti.import<object>(config.tools))) {
      for (const tool of [value].flat().filter(isDefinedTool)) {
        const name = tool.name ?? exportName;
        if ((tools.get(name) ?? tool) !== tool) throw new Error(`two tools are named ${name}`);
        tools.set(name, tool);
      }
    }
    return tools;
  } catch (error) {
    const message = `The tools in ${config.tools} could not be loaded: ${excerpt(config, messageOf(error))}`;
    throw new FailureError('unknown_tool', message, { delivery: 'unsent' });
  }
}

export function describeModuleTool({ description, input, idempotent = false }: DefinedTool): ToolDescription {
  return { description, schema: isObject(input) ? input : undefined, idempotent };
}

export async function runModuleTool(name: string, tool: DefinedTool, input: Json, context: ToolContext): Promise<Json> {
  const { config, signal, idempotencyKey, runId } = context;
  // A workflow may declare a looser schema than the one that the function's types rest on.
  const { value, problems } = isObject(tool.input) ? conform(tool.input, input) : { value: input, problems: [] };
  if (problems.length > 0) {
    const message = `The input of ${name} is invalid: ${describeProblems(problems)}.`;
    throw new FailureError('invalid_input', message, { delivery: 'unsent' });
  }
  let result: unknown;
  try {
    result = await tool.run(value, { signal, idempotencyKey, runId, secret: (secret) => readSecret(config, secret) });
  } catch (error) {
    throw failureOf(name, error, context);
  }
  try {
    return JSON.parse(JSON.stringify(result) ?? 'null') as Json;
  } catch (error) {
    throw new FailureError('tool_error', `The result of ${name} is not JSON: ${excerpt(config, messageOf(error))}`);
  }
}

function failureOf(name: string, error: unknown, { config, signal }: ToolContext): FailureError {
  // The function was running when it asked for a missing secret, and may have acted before that.
  if (error instanceof FailureError) return new FailureError(error.failure.code, error.message);
  const said = isObject(error) ? error : {};
  const status = typeof said.status === 'number' ? said.status : undefined;
  const stated = said.delivery === 'unsent' || said.delivery === 'unknown' ? said.delivery : undefined;
  return new FailureError('tool_error', `${name} failed: ${excerpt(config, messageOf(error), 2000)}`, {
    status,
    retryable: typeof said.retryable === 'boolean' ? said.retryable : status === undefined || isRetryableStatus(status),
    retryAfterMs: typeof said.retryAfterMs === 'number' ? said.retryAfterMs : undefined,
    delivery: stated ?? (signal.aborted ? 'unknown' : undefined),
  });
}
