import { builtins } from '../plan/builtins/registry.ts';
import type { CallOrder, ToolRequest } from '../plan/call.ts';
import { FailureError, failureOf } from '../plan/failure.ts';
import type { FileInfo } from '../plan/file.ts';
import { copy, isObject, type Json, type JsonObject, own } from '../plan/json.ts';
import { renderLiquid } from '../plan/liquid.ts';
import { conform, describeProblems } from '../plan/schema.ts';
import { valueProblem } from '../plan/value-size.ts';
import { digestOf } from '../store/digest.ts';
import { aiLoaders } from './builtins/ai/index.ts';
import { memoryLoaders } from './builtins/memory/index.ts';
import { reshapeLoaders } from './builtins/reshape/index.ts';
import { transformsLoaders } from './builtins/transforms/index.ts';
import { webLoaders } from './builtins/web/index.ts';
import type { Result } from './call.ts';
import { runCache, runFiles, runMemory } from './run-resources.ts';
import type { Services } from './services.ts';
import { Asking, type BuiltinLoaders, type ToolContext } from './tool-context.ts';
import { runTool } from './tools/run.ts';
import { readSecret } from './tools/secrets.ts';

const loaders: BuiltinLoaders = {
  ...webLoaders,
  ...memoryLoaders,
  ...reshapeLoaders,
  ...transformsLoaders,
  ...aiLoaders,
};

const loaded = new Map<string, Awaited<ReturnType<BuiltinLoaders[string]>>>();

export async function performTool(
  services: Services,
  order: CallOrder<ToolRequest>,
  signal: AbortSignal,
): Promise<Result> {
  const { config, toolbox } = services;
  const { run, turn, address, step, request } = order;
  const { locator, origins = [], models = [], resumed } = request;
  const warnings: string[] = [];
  const files: FileInfo[] = [];
  const context: ToolContext = {
    runId: run.id,
    step,
    idempotencyKey: digestOf([run.lineage, turn, address, request.input]),
    signal,
    config,
    trust: { hosts: [...config.allowHosts, ...run.allowHosts], origins },
    files: runFiles(services, run, (file) => files.push({ ...file, stepName: step })),
    memory: runMemory(services, run),
    cache: run.nature === 'ordinary' ? runCache(services, run) : undefined,
    models,
    resumed,
    warn: (message) => void warnings.push(message),
  };
  let result: Result;
  try {
    const input = unseal(request, context);
    if (locator.kind === 'activity') throw new Error('A Temporal activity is scheduled by the interpreter.');
    const value = await (locator.kind === 'builtin'
      ? runBuiltin(locator.name, input, context)
      : runTool(locator, input, context, toolbox));
    result =
      value instanceof Asking ? { asking: { ...value } } : judgeResult(request, value, config.ceilings.ValueSize);
  } catch (error) {
    result = { failure: failureOf(error) };
  }
  return {
    ...result,
    warnings: warnings.length ? warnings : undefined,
    files: files.length && !result.failure ? files : undefined,
  };
}

export function judgeResult({ returns }: ToolRequest, value: Json, maxSize: number): Result {
  const problem = valueProblem(value, maxSize);
  if (problem) return { failure: { code: 'value_too_large', message: `The result ${problem}.`, retryable: false } };
  const checked = returns ? conform(returns, value) : { value, problems: [] };
  if (!checked.problems.length) return { value: checked.value };
  const message = `The result does not match Returns: ${describeProblems(checked.problems)}.`;
  return { failure: { code: 'invalid_result', message, retryable: true } };
}

async function runBuiltin(name: string, given: Json, context: ToolContext): Promise<Json | Asking> {
  const builtin = builtins.get(name);
  const load = own(loaders, name);
  if (!builtin || !load)
    throw new FailureError('unknown_tool', `This worker has no built-in ${name}.`, { delivery: 'unsent' });
  const { value, problems } = conform(builtin.input, given);
  if (problems.length) {
    const message = `The input of ${name} is not valid: ${describeProblems(problems)}.`;
    throw new FailureError('invalid_input', message, { delivery: 'unsent' });
  }
  const run = loaded.get(name) ?? (await load());
  loaded.set(name, run);
  return run(value as never, context);
}

/** Renders the templates that name secrets. The result never leaves the activity. */
function unseal({ input, sealed }: ToolRequest, { config, warn }: ToolContext): Json {
  if (!sealed?.length) return input;
  const holder = { input: copy(input) };
  for (const { path, source, scope, secrets } of sealed) {
    const variables = isObject(scope) ? scope : {};
    const env = {
      ...(isObject(variables.env) && variables.env),
      ...Object.fromEntries(secrets.map((name) => [name, readSecret(config, name)])),
    };
    const keys = ['input', ...path];
    const last = keys.pop() as string | number;
    const parent = keys.reduce((at, key) => own(at, String(key)) as JsonObject, holder as JsonObject);
    parent[last] = renderLiquid(source, { ...variables, env }, { warn });
  }
  return holder.input;
}
