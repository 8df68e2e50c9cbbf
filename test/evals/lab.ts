import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { stringify } from 'yaml';

/** Writes a dataset, and gives its folder. An example's `input`, `expected` and `meta` are JSON; other keys are paths. */
export function datasetOf(deployment, examples) {
  const folder = `dataset-${randomUUID()}`;
  for (const [name, files] of Object.entries(examples)) {
    for (const [key, value] of Object.entries(files)) {
      const isJson = ['input', 'expected', 'meta'].includes(key);
      const path = `${folder}/examples/${name}/${isJson ? `${key}.json` : key}`;
      deployment.write(path, isJson ? JSON.stringify(value) : value);
    }
  }
  return join(deployment.folder, folder);
}

export const evaluatorsOf = (evaluators, more = {}) => ({
  file: 'evaluators.yaml',
  text: stringify({ ...more, evaluators }),
});

export async function begin(deployment, workflow, examples, { client = deployment.client, ...options } = {}) {
  const text = workflow.replaceAll('$HTTP', deployment.http.url);
  const staged = await client.workflows.stage({ file: 'workflow.yaml', text });
  return client.experiments.start(staged, { dataset: datasetOf(deployment, examples), ...options });
}

/** The finished experiment, with its examples by name in `by`. */
export async function evaluate(...given) {
  const experiment = await (await begin(...given)).result();
  return { ...experiment, by: Object.fromEntries(experiment.examples.map((example) => [example.name, example])) };
}

export const detailsOf = (example) => example.trials[0].verdicts.flatMap(({ details }) => details);

export const echo = `
name: echo
inputs: [{ name: value, type: any }]
steps: [{ name: keep, type: transform.set, with: { fields: { value: '{{ input.value }}' } } }]
output: { value: '{{ steps.keep.output.value }}' }
`;

export const chat = `
Workflow: Chat
Triggers: [New: Ask, Continue: Again]
Steps: [ModelCall: Reply]
`;

export const echoes = (value, expected = value) => ({ input: { value }, expected: { value: expected } });
