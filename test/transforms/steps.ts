import { check } from '../../src/language/index.ts';
import { useStepwell } from '../support/stepwell.ts';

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

/** `step` runs one step in a real run, with `upload` as `input.file`. `mistakes` gives what the checker says of one. */
export function useSteps() {
  const deployment = useStepwell();
  async function step(type, settings, upload = undefined) {
    const path = deployment.write('workflow.yaml', pipeline(type, settings));
    const run = await deployment.runFile(path, upload && { files: { file: upload } });
    const [written] = run.files;
    return {
      output: run.output,
      error: run.error,
      file: written && (await deployment.client.runs.get(run.id).file(written.fileId)),
      warnings: (await deployment.events(run, 'warning')).map(({ message }) => message),
    };
  }
  return { deployment, step, mistakes };
}
