import { experimentStatuses } from '../../evals/evaluations.ts';
import { anyJson, count, flag, listOf, mapOf, named, number, oneOf, orNull, record, text, time } from './parts.ts';

const score = orNull({ ...number, minimum: 0, maximum: 1 });
const spending = { tokens: number, cost: orNull(number), ms: { ...number, description: 'Working time.' } };
const spread = orNull(record({ min: number, max: number, deviation: number }));
const change = record({ before: orNull(number), after: orNull(number), delta: orNull(number) });
const changes = { score: change, tokens: change, cost: change, ms: change, evaluators: mapOf(change) };

const summary = {
  id: text,
  workflow: record({ id: text, name: text, version: text }),
  dataset: text,
  status: oneOf(...experimentStatuses),
  model: listOf(text),
  scripted: flag,
  live: flag,
  repeat: count,
  passThreshold: number,
  total: { ...count, description: 'How many runs it has: each example, `repeat` times.' },
  done: count,
  failed: count,
  score,
  passed: { ...flag, description: 'It is complete, and every run passed.' },
  ...spending,
  createdAt: time,
  endedAt: orNull(time),
};

const difference = record({ path: text, message: text }, { expected: anyJson, actual: anyJson });
const verdict = record(
  { evaluator: text, score, passed: orNull(flag), details: listOf(text) },
  { label: text, error: text, differences: listOf(difference), runId: text },
);
const outcome = { runId: orNull(text), score, passed: flag, error: orNull(text), ...spending };
const trial = record({
  pass: count,
  ...outcome,
  verdicts: listOf(verdict),
  models: listOf(text),
  scripted: flag,
  judging: record(spending),
});

export const evaluationComponents: Record<string, object> = {
  Dataset: record({ id: text, examples: listOf(record({ name: text }, { annotation: text, problem: text })) }),
  Evaluators: record({
    source: text,
    passThreshold: number,
    evaluators: listOf(record({ name: text, type: text, weight: number }, { description: text })),
  }),
  ExperimentSummary: record(summary),
  ExperimentProgress: record({ ...summary, waiting: { ...listOf(text), description: 'Runs that wait for a person.' } }),
  Experiment: record({
    ...summary,
    models: listOf(text),
    judging: record(spending),
    spread,
    examples: listOf(record({ name: text, ...outcome, spread, scores: mapOf(score), trials: listOf(trial) })),
  }),
  Comparison: record({
    before: named('ExperimentSummary'),
    after: named('ExperimentSummary'),
    regressionThreshold: number,
    regressions: count,
    improvements: count,
    totals: record(changes),
    examples: listOf(
      record({
        name: text,
        outcome: oneOf('regressed', 'improved', 'unchanged', 'added', 'removed'),
        ...changes,
        runIds: record({ before: orNull(text), after: orNull(text) }),
      }),
    ),
  }),
};
