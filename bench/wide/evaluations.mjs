import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { range } from '../support/figures.mjs';

const workflow = 'other-0';
const evaluators = { file: 'evaluators.yaml', text: 'evaluators: [{ name: same, type: exact-diff }]' };

/** The operations on datasets and experiments, in the form of `operationsOf`. */
export function evaluationsOf({ client, cli, http, folder, sizes, long }) {
  const { datasets, experiments } = client;
  const json = async (...words) => JSON.parse(await cli(...words, '--json'));
  const dataset = join(folder, 'examples-to-push');
  for (const n of range(sizes.examples)) {
    const example = join(dataset, 'examples', `case-${n}`);
    mkdirSync(example, { recursive: true });
    for (const file of ['input.json', 'expected.json']) writeFileSync(join(example, file), JSON.stringify({ n }));
  }
  const push = () => Promise.all([datasets.push(workflow, dataset), client.evaluators.push(workflow, evaluators)]);
  const evaluate = async () => (await experiments.start(workflow)).result();
  let evaluated;
  const ended = async () => {
    evaluated ??= push().then(evaluate);
    return (await evaluated).id;
  };
  const hasAll = ({ examples }) => assert.equal(examples.length, sizes.examples);
  const some = (list) => assert(list.length > 0);
  const operations = {
    'push a dataset': {
      before: () => push().then(() => datasets.download(workflow)),
      client: () => datasets.push(workflow, dataset),
      http: (zip) => http(`PUT /v1/workflows/${workflow}/dataset`, zip, { 'content-type': 'application/zip' }),
      check: hasAll,
    },
    'download a dataset': {
      before: push,
      client: () => datasets.download(workflow),
      http: () => http(`GET /v1/workflows/${workflow}/dataset.zip`),
      check: some,
    },
    'run an experiment': {
      before: push,
      client: evaluate,
      cli: () => json('eval', workflow),
      http: async () => experiments.get((await http(`POST /v1/workflows/${workflow}/experiments`, {})).id).result(),
      check: ({ done, score }) => assert.deepEqual({ done, score }, { done: sizes.examples, score: 1 }),
    },
    'read an experiment': {
      before: ended,
      client: (id) => experiments.get(id).read(),
      http: (id) => http(`GET /v1/experiments/${id}`),
      check: hasAll,
    },
    'list experiments': {
      before: ended,
      client: async () => (await experiments.list()).items,
      cli: () => json('experiments'),
      http: async () => (await http('GET /v1/experiments')).items,
      check: some,
    },
    'compare experiments': {
      before: ended,
      client: (id) => experiments.compare(id, id),
      cli: (id) => json('compare', id, id),
      http: (id) => http(`GET /v1/experiments/${id}/compare/${id}`),
      check: hasAll,
    },
  };
  return {
    ...Object.fromEntries(Object.entries(operations).map(([name, rest]) => [name, { grows: 'examples', ...rest }])),
    'make an example of a run': {
      grows: 'steps',
      client: () => datasets.fromRun(long, 'saved'),
      cli: () => cli('save', long, `saved-${randomUUID()}`, '--json'),
      http: () => http(`GET /v1/runs/${long}/example.zip?name=saved`),
      check: some,
    },
  };
}
