import { useStepwell } from '../support/stepwell.ts';

/**
 * Gives a function that runs one step as a pipeline. `file` is the input `file`, which a step named `read` parses first
 * if the settings mention it. `replies` are the model's objects: a list in order, or by a phrase of the prompt.
 */
export function useSteps() {
  const stepwell = useStepwell({ config: { Models: { Default: ['mock/default'], Other: ['mock/other'] } } });
  return async (type: string, settings: object, { file = undefined, replies = [] }) => {
    stepwell.model.reset();
    stepwell.model.replies(({ last }, count) => ({
      json: Array.isArray(replies)
        ? replies[count - 1]
        : Object.entries(replies).find(([phrase]) => last.includes(phrase))?.[1],
    }));
    const read = { name: 'read', type: 'ai.parse-v2', with: { input: '{{ input.file }}' } };
    const workflow = {
      name: 'one-step',
      inputs: file ? [{ name: 'file', type: 'file' }] : [],
      steps: [
        ...(JSON.stringify(settings).includes('steps.read') ? [read] : []),
        { name: 'step', type, with: settings },
      ],
      output: '{{ steps.step.output }}',
    };
    const run = await stepwell.run(workflow, file && { files: { file } });
    const warnings = (await stepwell.events(run, 'warning')).map((event) => event.message);
    return { output: run.output, error: run.error, warnings, requests: stepwell.model.requests.map(summaryOf) };
  };
}

function summaryOf({ model, temperature, system, last, messages }) {
  const urls = messages.flatMap((message) => message.content).flatMap((part) => part.image_url?.url ?? []);
  const images = urls.map((url) => Buffer.from(url.split(',')[1], 'base64'));
  return { model, temperature, instructions: system, prompt: last, images };
}
