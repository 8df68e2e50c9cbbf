import { workflowId } from '../../plan/workflow-ref.ts';
import type { Db } from '../../store/database.ts';
import { getExperiment, runsFrom, scoredTrials, totalsOf } from '../../store/experiments.ts';
import type { ExperimentRow } from '../../store/tables.ts';
import type { ExampleResult, Experiment, ExperimentProgress, ExperimentSummary, Trial } from '../evaluations.ts';
import { groupBy, mean, rounded, spendingOf, spreadOf } from '../statistics.ts';
import { runPrefix, type Setup } from './setup.ts';

export const heartbeatMs = 2000;
/** An experiment whose driver has been silent for this long is interrupted, or is taken over by a server. */
export const silenceMs = 5 * heartbeatMs;

export async function summaryOf(db: Db, row: ExperimentRow): Promise<ExperimentSummary> {
  const { workflow, model, live, repeat, scoring } = JSON.parse(row.setup) as Setup;
  const totals = await totalsOf(db, row.id);
  const [total, done, passed] = [totals.total ?? 0, totals.done ?? 0, totals.passed ?? 0];
  const isDriven = row.served === 1 || row.driven_at > Date.now() - silenceMs;
  return {
    id: row.id,
    workflow: { id: workflowId(workflow.name), name: workflow.name, version: workflow.version },
    dataset: row.dataset,
    status: row.state !== 'open' ? row.state : isDriven ? 'running' : 'interrupted',
    model,
    scripted: totals.scripted === 1,
    live,
    repeat,
    passThreshold: scoring.passThreshold,
    total,
    done,
    failed: done - passed,
    score: done ? rounded((totals.score ?? 0) / done) : null,
    passed: row.state === 'completed' && passed === total,
    tokens: totals.tokens ?? 0,
    cost: totals.cost === null ? null : rounded(totals.cost),
    ms: totals.ms ?? 0,
    createdAt: new Date(row.created_at).toISOString(),
    endedAt: row.ended_at === null ? null : new Date(row.ended_at).toISOString(),
  };
}

export async function progressOf(db: Db, id: string): Promise<ExperimentProgress> {
  const row = await getExperiment(db, id);
  const summary = await summaryOf(db, row);
  const waiting = summary.live ? await runsFrom(db, row, runPrefix(id), 'waiting') : [];
  return { ...summary, waiting: waiting.map((run) => run.id) };
}

export async function readExperiment(db: Db, id: string): Promise<Experiment> {
  const summary = await summaryOf(db, await getExperiment(db, id));
  const rows = (await scoredTrials(db, id)).map((row) => ({
    name: row.example,
    trial: JSON.parse(row.result ?? '') as Trial,
  }));
  const trials = rows.map(({ trial }) => trial);
  const passes = Array.from(groupBy(trials, ({ pass }) => pass).values(), (pass) => mean(scoresOf(pass)) ?? 0);
  return {
    ...summary,
    models: [...new Set(trials.flatMap(({ models }) => models))],
    judging: spendingOf(trials.map(({ judging }) => judging)),
    spread: spreadOf(passes),
    examples: Array.from(
      groupBy(rows, ({ name }) => name),
      ([name, group]) =>
        resultOf(
          name,
          group.map(({ trial }) => trial),
        ),
    ),
  };
}

function scoresOf(trials: Trial[]): number[] {
  return trials.map(({ score }) => score ?? 0);
}

function resultOf(name: string, trials: Trial[]): ExampleResult {
  const failed = trials.find(({ passed }) => !passed);
  const verdicts = groupBy(
    trials.flatMap((trial) => trial.verdicts),
    ({ evaluator }) => evaluator,
  );
  return {
    name,
    runId: (failed ?? trials[0])?.runId ?? null,
    score: trials.every(({ score }) => score === null) ? null : mean(scoresOf(trials)),
    passed: !failed,
    error: trials.find(({ error }) => error)?.error ?? null,
    spread: spreadOf(scoresOf(trials)),
    scores: Object.fromEntries(
      Array.from(verdicts, ([evaluator, all]) => [evaluator, mean(all.map(({ score }) => score))]),
    ),
    ...spendingOf(trials, mean),
    trials,
  };
}
