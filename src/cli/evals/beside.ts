import { existsSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import type { Client } from '../../evals/connect.ts';
import { note } from '../terminal.ts';

export interface Beside {
  dataset?: string;
  evaluators?: string;
}

/** The dataset and evaluators in a workflow file's folder. */
export function beside(file: string): Beside {
  const first = (...names: string[]): string | undefined =>
    names.map((name) => join(dirname(file), name)).find(existsSync);
  return { dataset: first('dataset', 'dataset.zip'), evaluators: first('evaluators.yaml', 'evaluators.yml') };
}

/**
 * What to push with each distinct file, checked so that a mistake in it stops the push before anything changes. Of
 * several files in one folder, it goes with `workflow.yaml`, or else with the first.
 */
export async function besideEach(given: string[]): Promise<Beside[]> {
  const files = [...new Map(given.map((file) => [resolve(file), file])).values()];
  const found = files.map((file): Beside => {
    const neighbours = files.filter((other) => resolve(dirname(other)) === resolve(dirname(file)));
    const owner = neighbours.find((other) => /^workflow\.ya?ml$/.test(basename(other))) ?? neighbours[0];
    return owner === file ? beside(file) : {};
  });
  for (const { dataset, evaluators } of found) {
    if (dataset) (await import('../../evals/datasets/source.ts')).readDataset(dataset).next();
    if (!evaluators) continue;
    const { evaluatorsSource } = await import('../../evals/evaluators/source.ts');
    (await import('../../evals/evaluators/file.ts')).readEvaluators(evaluatorsSource(evaluators));
  }
  return found;
}

/** Gives how many examples and evaluators were pushed. */
export async function pushBeside(
  stepwell: Client,
  workflow: string,
  { dataset, evaluators }: Beside = {},
): Promise<{ examples?: number; evaluators?: number }> {
  const examples = dataset ? (await stepwell.datasets.push(workflow, dataset)).examples : undefined;
  for (const { name, problem } of examples ?? [])
    if (problem) note(`warning: the example ${name} is broken. ${problem}`, 'yellow');
  return {
    examples: examples?.length,
    evaluators: evaluators ? (await stepwell.evaluators.push(workflow, evaluators)).evaluators.length : undefined,
  };
}
