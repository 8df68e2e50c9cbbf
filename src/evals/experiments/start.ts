import { randomBytes } from 'node:crypto';
import type { DeploymentLink } from '../../client/deployment-link.ts';
import { workflowsOf } from '../../client/workflows.ts';
import { defaultAlias, noModelMessage, resolveModels, settingsFor } from '../../plan/models.ts';
import { Refusal } from '../../plan/refusal.ts';
import { suggest } from '../../plan/suggest.ts';
import { digestOf } from '../../store/digest.ts';
import { findUnfinished, insertExperiment } from '../../store/experiments.ts';
import { checkRunnable } from '../../store/runnable.ts';
import { loadSuite, type Suite } from '../../store/suites.ts';
import { getLatest, loadVersion, pinsOf } from '../../store/versions.ts';
import { StoredDataset } from '../datasets/stored.ts';
import type { ExperimentOptions, PinnedWorkflow } from '../evaluations.ts';
import { readEvaluators, strictScoring } from '../evaluators/file.ts';
import type { Scoring } from '../evaluators/schema.ts';
import { evaluatorsSource } from '../evaluators/source.ts';
import { evaluatorWorkflow } from '../evaluators/workflows.ts';
import { checkCount, experimentLimits } from './limits.ts';
import { runPrefix, type Setup } from './setup.ts';

const defaultConcurrency = 10;

/** Checks a request for an experiment, stores it with its trials, and gives its id. It starts no run. */
export async function createExperiment(
  link: DeploymentLink,
  target: string | PinnedWorkflow,
  options: ExperimentOptions,
): Promise<string> {
  const { repeat = 1, concurrency = defaultConcurrency, live = false, allowHosts } = options;
  checkCount('repeat', repeat);
  checkCount('concurrency', concurrency);
  const { workflow, model } = await pin(link, target, options.model);
  const suite = await link.withStore(({ db }) => loadSuite(db, workflow.name));
  const pushed = suite.evaluators === null ? null : { file: 'evaluators.yaml', text: suite.evaluators };
  const { evaluators = pushed } = options;
  const scoring = evaluators === null ? strictScoring : readEvaluators(evaluatorsSource(evaluators));
  const scorers = await scorersOf(link, scoring);
  const dataset = await datasetOf(link, workflow.name, suite, options.dataset);
  const names = chosen(
    (await dataset.describe()).examples.map(({ name }) => name),
    options.examples,
  );
  if (names.length * repeat > experimentLimits.runs) {
    throw new Refusal('invalid_input', `That is ${names.length * repeat} runs; the limit is ${experimentLimits.runs}.`);
  }

  const work = { workflow, scoring, scorers, model, allowHosts, live, repeat };
  const fingerprint = digestOf([work, dataset.id, names]);
  await link.checkTemporal();
  const unfinished = options.resume && (await link.withStore(({ db }) => findUnfinished(db, fingerprint)));
  if (unfinished) return unfinished;

  const id = `exp_${randomBytes(6).toString('hex')}`;
  const trials = names.flatMap((example, index) =>
    Array.from({ length: repeat }, (_, pass) => {
      const position = index * repeat + pass;
      return { position, example, pass: pass + 1, run_id: `${runPrefix(id)}${position + 1}` };
    }),
  );
  const now = Date.now();
  const row = {
    id,
    workflow: workflow.name,
    dataset: dataset.id,
    setup: JSON.stringify({ ...work, concurrency } satisfies Setup),
    fingerprint,
    state: 'open',
    served: Number(options.served ?? false),
    driven_at: now,
    created_at: now,
    ended_at: null,
  } as const;
  await link.withStore((store) => store.write((tx) => insertExperiment(tx, row, trials)));
  return id;
}

/** Fixes the versions and the models, and refuses a workflow that could run no example at all. */
function pin(
  link: DeploymentLink,
  target: string | PinnedWorkflow,
  choice: string[] | undefined,
): Promise<Pick<Setup, 'workflow' | 'model'>> {
  return link.withStore(async ({ db }) => {
    const isName = typeof target === 'string';
    const { plan, version } = await (isName ? getLatest(db, target) : loadVersion(db, target.version));
    const settings = settingsFor(link.config, choice);
    const reached = await checkRunnable(db, plan, (isName ? undefined : target.callees) ?? {}, settings);
    const asks =
      choice ||
      [plan, ...reached.map((callee) => callee.plan)].some(({ models }) => models.flat().includes(defaultAlias));
    return {
      workflow: { name: plan.name, version, callees: pinsOf(reached) },
      model: asks ? resolveModels([defaultAlias], settings) : [],
    };
  });
}

async function scorersOf(link: DeploymentLink, { evaluators }: Scoring): Promise<Setup['scorers']> {
  const scorers: Setup['scorers'] = {};
  for (const evaluator of evaluators) {
    if (evaluator.type === 'exact-diff') continue;
    const choice = evaluator.type === 'llm-judge' ? [evaluator.config.model ?? defaultAlias] : undefined;
    const model = choice && resolveModels(choice, link.config);
    if (choice && !model?.length) {
      throw new Refusal('no_model', `The judge ${evaluator.name} cannot run. ${noModelMessage(choice)}`);
    }
    const { name, version } = await workflowsOf(link).stage(evaluatorWorkflow(evaluator));
    scorers[evaluator.name] = { workflow: { name, version }, model };
  }
  return scorers;
}

function datasetOf(
  link: DeploymentLink,
  workflow: string,
  suite: Suite,
  given: ExperimentOptions['dataset'],
): Promise<StoredDataset> {
  if (typeof given === 'string' || given instanceof Uint8Array) return StoredDataset.upload(link, given);
  const id = given?.id ?? suite.dataset;
  if (id === null) throw new Refusal('not_found', `No dataset has been pushed for ${workflow}, and none was given.`);
  return StoredDataset.open(link, id);
}

function chosen(names: string[], wanted: string[] | undefined): string[] {
  if (!wanted) return names;
  if (!wanted.length) throw new Refusal('invalid_input', 'examples must name at least one example.');
  const [known, picked] = [new Set(names), new Set(wanted)];
  const unknown = wanted.find((name) => !known.has(name));
  if (unknown === undefined) return names.filter((name) => picked.has(name));
  throw new Refusal('invalid_input', `The dataset has no example ${unknown}. ${suggest(unknown, names) ?? ''}`.trim());
}
