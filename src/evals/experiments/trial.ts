import { posix } from 'node:path';
import type { Json } from '../../plan/json.ts';
import { Refusal } from '../../plan/refusal.ts';
import type { Run } from '../../plan/run.ts';
import type { PlannedTrial } from '../../store/experiments.ts';
import { BrokenExample, type Example, filesIn, pathOf } from '../datasets/example.ts';
import type { StoredDataset } from '../datasets/stored.ts';
import type { Trial } from '../evaluations.ts';
import { spendingOf } from '../statistics.ts';
import { observe } from './observed.ts';
import { play } from './runner.ts';
import { type Lab, scoreRun } from './scoring.ts';
import type { Stage } from './stage.ts';

export interface TrialContext extends Lab {
  dataset: StoredDataset;
  stage: Stage;
}

/** Runs an example and scores it. Throws only what another try could get past, such as an outage. */
export async function runTrial(context: TrialContext, planned: PlannedTrial): Promise<Trial> {
  const { link, dataset } = context;
  const nothing = spendingOf([]);
  let trial: Trial = {
    pass: planned.pass,
    runId: null,
    score: null,
    passed: false,
    error: null,
    verdicts: [],
    models: [],
    scripted: false,
    ...nothing,
    judging: nothing,
  };
  try {
    const example = await dataset.example(planned.example);
    const run = await runExample(context, example, planned.run_id);
    const observed = await link.withStore(({ db }) => observe(db, run.id));
    const { models, scripted, tokens, cost, ms } = observed;
    trial = { ...trial, runId: run.id, models, scripted, tokens, cost, ms };
    const scored = await scoreRun(context, { example, run, observed });
    return { ...trial, ...scored, scripted: scripted || scored.scripted };
  } catch (error) {
    const isItsOwn = error instanceof BrokenExample || (error instanceof Refusal && error.code !== 'unavailable');
    if (!isItsOwn) throw error;
    return { ...trial, error: error.message };
  }
}

function runExample(
  { link, setup, stage, dataset, tags, signal }: TrialContext,
  example: Example,
  id: string,
): Promise<Run> {
  const { workflow, model, allowHosts, live } = setup;
  const { input, meta } = example;
  const options = { model: model.length ? model : undefined, allowHosts, rehearsal: stage.rehearsal(meta, live) };
  const requests = [input, ...((meta.turns ?? []) as Json[])].map(
    (request) => () => inlined(request, example, dataset),
  );
  return play(link, { id, workflow, trigger: meta.trigger, requests, options, tags }, signal);
}

/** A request with each of the example's files written out in it. */
async function inlined(request: Json, { files }: Example, dataset: StoredDataset): Promise<Json> {
  const contents = new Map<string | undefined, Json>();
  for (const path of filesIn(request, 'input/', files)) {
    const bytes = await dataset.content(files.get(path) ?? '');
    contents.set(path, { $inline: { filename: posix.basename(path), base64: bytes.toString('base64') } });
  }
  if (!contents.size) return request;
  return JSON.parse(JSON.stringify(request), (_, value: Json) => contents.get(pathOf(value)) ?? value) as Json;
}
