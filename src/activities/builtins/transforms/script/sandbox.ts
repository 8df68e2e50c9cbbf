import { type QuickJSContext, Scope } from 'quickjs-emscripten-core';
import { transform } from 'sucrase';
import { isObject, type Json } from '../../../../plan/json.ts';
import { Memo } from '../../../../plan/memo.ts';
import { type Engine, startEngine } from './script-engine.ts';

export interface Evaluation {
  source: string;
  name: string;
  /** A JSON list of the arguments. */
  args: string;
  timeoutMs: number;
  memoryBytes: number;
}

export type Evaluated = { json: string } | { thrown: string } | { limit: 'time' | 'memory' | 'stack' };

/** More than this overflows the host's stack before QuickJS notices. */
const stackBytes = 512 * 1024;
/** Far more than is shown, so that no secret is cut in two before it is masked. */
const maxMessage = 100_000;

const programs = new Memo<string>(200);
let warm: Engine | undefined = await startEngine();

/** Runs on a thread. Every script gets a new runtime, to which nothing of the host is handed. */
export async function evaluate(evaluation: Evaluation): Promise<Evaluated> {
  if (Buffer.byteLength(evaluation.args) > evaluation.memoryBytes) return { limit: 'memory' };
  const program = programOf(evaluation);
  const engine = warm ?? (await startEngine());
  warm = undefined;
  engine.limitTo(evaluation.memoryBytes);
  const deadline = performance.now() + evaluation.timeoutMs;
  const late = (): boolean => performance.now() > deadline;
  try {
    const context = engine.quickJs.newContext();
    context.runtime.setMaxStackSize(stackBytes);
    context.runtime.setInterruptHandler(() => engine.exhausted || late());
    const evaluated = call(context, program, evaluation.args);
    if (engine.exhausted) return { limit: 'memory' };
    if ('thrown' in evaluated && late()) return { limit: 'time' };
    if ('limit' in evaluated) return evaluated;
    context.dispose();
    warm = engine;
    return evaluated;
  } catch (error) {
    if (engine.exhausted) return { limit: 'memory' };
    if (error instanceof RangeError) return { limit: 'stack' };
    throw error;
  }
}

/** The script starts on the program's first line, so that line numbers in errors are the author's. */
function programOf({ source, name }: Evaluation): string {
  const code = programs.get(
    source,
    () => transform(source, { transforms: ['typescript'], disableESTransforms: true }).code,
  );
  return `((run, { parse, stringify }) => (args) => stringify(run(...parse(args))) ?? 'null')((() => { ${code}
    return ${name}; })(), JSON)`;
}

function call(context: QuickJSContext, program: string, args: string): Evaluated {
  return Scope.withScope((scope) => {
    const compiled = scope.manage(context.evalCode(program, 'script', { type: 'global' }));
    const result = compiled.error
      ? compiled
      : scope.manage(context.callFunction(compiled.value, context.undefined, scope.manage(context.newString(args))));
    return result.error ? describe(context.dump(result.error)) : { json: context.getString(result.value) };
  });
}

function describe(thrown: Json): Evaluated {
  if (!isObject(thrown) || typeof thrown.message !== 'string') {
    return { thrown: String(JSON.stringify(thrown)).slice(0, maxMessage) };
  }
  const { name = 'Error', message, stack } = thrown;
  if (message === 'stack overflow') return { limit: 'stack' };
  if (name === 'InternalError' && /out of memory|string too long/.test(message)) return { limit: 'memory' };
  const line = /\(script:(\d+)/.exec(String(stack))?.[1];
  return { thrown: `${name}${line ? ` on line ${line}` : ''}: ${message.slice(0, maxMessage)}` };
}
