import { own } from '../../plan/json.ts';
import { Refusal } from '../../plan/refusal.ts';
import type {
  Change,
  CompareOptions,
  Comparison,
  ExampleChange,
  ExampleResult,
  Experiment,
  ExperimentSummary,
  Spending,
} from '../evaluations.ts';
import { mean, rounded, sum } from '../statistics.ts';

const orders: Record<NonNullable<CompareOptions['sort']>, (delta: number) => number> = {
  'abs-delta-desc': (delta) => -Math.abs(delta),
  'delta-asc': (delta) => delta,
  'delta-desc': (delta) => -delta,
  name: () => 0,
};

export function compareExperiments(before: Experiment, after: Experiment, options: CompareOptions = {}): Comparison {
  const { regressionThreshold = 0.05, sort = 'abs-delta-desc' } = options;
  const order = own(orders, sort);
  if (!order) throw invalid(`sort must be one of ${Object.keys(orders).join(', ')}.`);
  if (!(regressionThreshold >= 0 && regressionThreshold <= 1))
    throw invalid('The regression threshold must be from 0 to 1.');
  if (before.workflow.name !== after.workflow.name) {
    throw invalid(`${before.id} tested ${before.workflow.name}, and ${after.id} tested ${after.workflow.name}.`);
  }
  for (const { id, status, done, total } of [before, after]) {
    if (status !== 'completed')
      throw new Refusal('conflict', `${id} is ${status}, with ${done} of ${total} runs done.`);
  }

  const [olds, news] = [before, after].map(({ examples }) => new Map(examples.map((one) => [one.name, one])));
  const names = [...new Set([...before.examples, ...after.examples].map(({ name }) => name))];
  const examples = names
    .sort(new Intl.Collator('en', { numeric: true }).compare)
    .map((name) => exampleChange(name, olds?.get(name), news?.get(name), regressionThreshold))
    .sort((a, b) => order(a.score.delta ?? 0) - order(b.score.delta ?? 0));
  const shared = examples.filter(({ outcome }) => outcome !== 'added' && outcome !== 'removed');
  if (!shared.length) throw invalid(`${before.id} and ${after.id} have no example in common.`);

  const total = (combine: typeof sum, pick: (example: ExampleChange) => Change | undefined): Change =>
    change(
      combine(shared.map((one) => pick(one)?.before ?? null)),
      combine(shared.map((one) => pick(one)?.after ?? null)),
    );
  const evaluators = [...new Set(shared.flatMap((one) => Object.keys(one.evaluators)))];
  return {
    before: summarised(before),
    after: summarised(after),
    regressionThreshold,
    regressions: examples.filter(({ outcome }) => outcome === 'regressed').length,
    improvements: examples.filter(({ outcome }) => outcome === 'improved').length,
    totals: {
      score: total(mean, ({ score }) => score),
      ...spendingChanges((key) => total(sum, (one) => one[key])),
      evaluators: Object.fromEntries(evaluators.map((name) => [name, total(mean, (one) => own(one.evaluators, name))])),
    },
    examples,
  };
}

function invalid(message: string): Refusal {
  return new Refusal('invalid_input', message);
}

function summarised({ examples, models, judging, spread, ...summary }: Experiment): ExperimentSummary {
  return summary;
}

function change(before: number | null = null, after: number | null = null): Change {
  return { before, after, delta: before === null || after === null ? null : rounded(after - before) };
}

function spendingChanges(of: (key: keyof Spending) => Change): Record<keyof Spending, Change> {
  return { tokens: of('tokens'), cost: of('cost'), ms: of('ms') };
}

function exampleChange(
  name: string,
  old: ExampleResult | undefined,
  now: ExampleResult | undefined,
  threshold: number,
): ExampleChange {
  // An example that can no longer be scored has got worse, not dropped out.
  const score = change(old && (old.score ?? 0), now && (now.score ?? 0));
  const evaluators = Object.keys({ ...old?.scores, ...now?.scores }).map((key): [string, Change] => [
    key,
    change(old && own(old.scores, key), now && own(now.scores, key)),
  ]);
  const dropped = [score, ...evaluators.map(([, one]) => one)].some(({ delta }) => (delta ?? 0) < -threshold);
  const moved = dropped ? 'regressed' : (score.delta ?? 0) > threshold ? 'improved' : 'unchanged';
  return {
    name,
    outcome: !old ? 'added' : !now ? 'removed' : moved,
    score,
    ...spendingChanges((key) => change(old?.[key], now?.[key])),
    evaluators: Object.fromEntries(evaluators),
    runIds: { before: old?.runId ?? null, after: now?.runId ?? null },
  };
}
