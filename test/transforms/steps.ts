import { transformsLoaders } from '../../src/activities/builtins/transforms/index.ts';
import { check } from '../../src/language/index.ts';
import { builtins } from '../../src/plan/builtins/registry.ts';
import { evaluate } from '../../src/plan/evaluate.ts';
import { conform } from '../../src/plan/schema.ts';

/** A pipeline of one step. JSON is YAML too. */
function pipeline(type, settings, path = '') {
  return JSON.stringify({
    name: 'one-step',
    inputs: [{ name: 'file', type: 'file', required: false }],
    steps: [{ name: 'it', type, with: settings }],
    output: `{{ steps.it.output${path} }}`,
  });
}

function mistakes(type, settings, path = '') {
  const { diagnostics } = check(pipeline(type, settings, path));
  return diagnostics.map(({ message, fix }) => `${message} ${fix ?? ''}`).join('\n');
}

const callIn = (node) =>
  node?.kind === 'call'
    ? node
    : Object.values(Object(node) === node ? node : {})
        .map(callIn)
        .find(Boolean);

/** Compiles the step, and calls its function with the rendered settings. */
async function step(type, settings, upload = undefined) {
  const { plan, diagnostics } = check(pipeline(type, settings));
  if (diagnostics.length) throw new Error(JSON.stringify(diagnostics));
  const warnings = [];
  const warn = (message) => warnings.push(message);
  const variable = () => ({ file: { $file: 'input/file' } });
  const input = evaluate(callIn(plan.body).input, { variable, step: () => undefined, maxNodes: 1e6, warn });
  const { value, problems } = conform(builtins.get(type).input, input);
  if (problems.length) throw new Error(JSON.stringify(problems));
  let file = null;
  const write = async (written) => {
    file = { ...written, fileId: 'file_1', bytes: Buffer.from(written.bytes) };
    return file;
  };
  const context = {
    runId: 'run',
    signal: new AbortController().signal,
    warn,
    files: { read: async () => upload, write },
  };
  try {
    return { output: await (await transformsLoaders[type]())(value, context), file, warnings };
  } catch (error) {
    if (!error.failure) throw error;
    return { error: error.failure };
  }
}

export function useSteps() {
  return { step, mistakes };
}
