import { bindingMistakes, readScript } from '../../../../plan/builtins/transforms/script-contract.ts';
import { FailureError } from '../../../../plan/failure.ts';
import { type Json, type JsonObject, own } from '../../../../plan/json.ts';
import { conform, describeProblems } from '../../../../plan/schema.ts';
import { inThread } from '../../../threads/pool.ts';
import type { ToolContext } from '../../../tool-context.ts';
import { excerpt } from '../../../tools/secrets.ts';
import type { Evaluated, Evaluation } from './sandbox.ts';

export interface Script {
  /** TypeScript: one function, and any type aliases. */
  source: string;
  /** What that function must be called. */
  name: string;
  /** By the names of the parameters, or in their order. */
  args: JsonObject | Json[];
  timeoutMs: number;
  memoryBytes: number;
}

/** QuickJS looks at the clock only between its own operations. One that overruns by this much loses its thread. */
const graceMs = 500;

/**
 * Runs a user's function in the sandbox and checks the result against its return type. Fails with `invalid_script`,
 * `script_error`, `script_timeout`, `script_memory_limit` or `invalid_output`.
 */
export async function runScript(
  script: Script,
  { config, signal, runId }: Pick<ToolContext, 'config' | 'signal' | 'runId'>,
): Promise<Json> {
  const { args, timeoutMs, memoryBytes } = script;
  const reading = readScript(script.source, script.name);
  if ('mistakes' in reading) throw new FailureError('invalid_script', reading.mistakes.join(' '));
  const { contract } = reading;
  const unbound = Array.isArray(args) ? [] : bindingMistakes(contract, Object.keys(args));
  if (unbound.length) throw new FailureError('invalid_script', unbound.join(' '));

  const ordered = Array.isArray(args) ? args : contract.parameters.map((name) => own(args, name));
  const evaluation: Evaluation = { ...script, args: JSON.stringify(ordered) };
  const evaluated = await inThread<Evaluated>(
    'activities/builtins/transforms/script/sandbox.js',
    'evaluate',
    [evaluation],
    {
      signal,
      owner: runId,
      timeoutMs: timeoutMs + graceMs,
    },
  ).catch((error: unknown): Evaluated => {
    if (signal.aborted || !(error instanceof FailureError) || error.failure.code !== 'timeout') throw error;
    return { limit: 'time' };
  });

  if ('thrown' in evaluated)
    throw new FailureError('script_error', `The script threw ${excerpt(config, evaluated.thrown, 2000)}`);
  if ('limit' in evaluated) {
    const messages = {
      time: `The script ran past its time limit of ${timeoutMs} ms.`,
      memory: `The script needed more than its memory limit of ${memoryBytes} bytes.`,
      stack: 'The script ran out of stack: its calls or values are nested too deeply.',
    };
    throw new FailureError(
      evaluated.limit === 'time' ? 'script_timeout' : 'script_memory_limit',
      messages[evaluated.limit],
    );
  }
  const { value, problems } = conform(contract.returns, JSON.parse(evaluated.json));
  if (!problems.length) return value;
  throw new FailureError('invalid_output', `The result does not match the return type: ${describeProblems(problems)}.`);
}
