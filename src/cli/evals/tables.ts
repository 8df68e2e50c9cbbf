import type {
  Change,
  Comparison,
  ExampleResult,
  Experiment,
  ExperimentSummary,
  Spending,
  Spread,
} from '../../evals/evaluations.ts';
import { failureLines } from '../../evals/reports/failures.ts';
import { formatDuration } from '../../plan/duration.ts';
import { own } from '../../plan/json.ts';
import { dollars } from '../describe.ts';
import { oneLine, table } from '../terminal.ts';

const none = '-';
const linesEach = 12;

type Format = (value: number) => string;

/** Three places, and never rounded up to a perfect score. */
const scoreText: Format = (score) => (score === 1 ? 1 : Math.min(score, 0.999)).toFixed(3);
const formats: Record<keyof Spending, Format> = {
  tokens: (tokens) => String(Math.round(tokens)),
  cost: dollars,
  ms: (ms) => formatDuration(Math.round(ms)),
};
const spendingKeys = ['tokens', 'cost', 'ms'] as const;
const spendingHeads = ['TOKENS', 'COST', 'TIME'];

function shown(value: number | null | undefined, format: Format = scoreText): string {
  return value === null || value === undefined ? none : format(value);
}

function spendingCells(spent: Spending): string[] {
  return spendingKeys.map((key) => shown(spent[key], formats[key]));
}

function spendingText({ tokens, cost, ms }: Spending): string {
  return [tokens > 0 && `${tokens} tokens`, cost !== null && formats.cost(cost), formats.ms(ms)]
    .filter(Boolean)
    .join(', ');
}

function spreadText(spread: Spread | null): string {
  return spread ? `${shown(spread.min)} to ${shown(spread.max)}, sd ${shown(spread.deviation)}` : none;
}

function resultText({ passed, error, trials }: ExampleResult): string {
  const share = trials.length > 1 ? ` ${trials.filter((trial) => trial.passed).length}/${trials.length}` : '';
  return (passed ? 'pass' : error ? 'ERROR' : 'FAIL') + share;
}

function failureText({ name, runId, trials }: ExampleResult): string {
  const lines = [...new Set(trials.flatMap(failureLines))];
  const more = lines.length > linesEach ? [`and ${lines.length - linesEach} more, which --json shows`] : [];
  const listed = [...lines.slice(0, linesEach), ...more].map((line) => `  ${oneLine(line, 600)}`);
  return [runId ? `${name} (${runId})` : name, ...listed].join('\n');
}

export function experimentTable(experiment: Experiment): string {
  const { id, workflow, status, examples, repeat, models, judging, spread, score, passThreshold, done, total } =
    experiment;
  const names = [...new Set(examples.flatMap(({ scores }) => Object.keys(scores)))];
  const evaluators = names.length > 1 ? names : [];
  const ifRepeated = (cell: string): string[] => (repeat > 1 ? [cell] : []);
  const rows = examples.map((example) => [
    example.name,
    resultText(example),
    shown(example.score),
    ...ifRepeated(spreadText(example.spread)),
    ...evaluators.map((name) => shown(own(example.scores, name))),
    ...spendingCells(example),
  ]);
  const failed = examples.filter(({ passed }) => !passed);
  const summary = [
    `${examples.length - failed.length} of ${examples.length} examples passed. Score ${shown(score)}${spread ? ` (${spreadText(spread)})` : ''}, threshold ${passThreshold}.`,
    ...(status === 'completed' ? [] : [`The experiment is ${status}, with ${done} of ${total} runs done.`]),
    `${id}: ${[`${workflow.name} ${workflow.version}`, ...models, spendingText(experiment)].join(', ')}${judging.tokens ? `; judges: ${spendingText(judging)}` : ''}`,
  ];
  const head = ['EXAMPLE', 'RESULT', 'SCORE', ...ifRepeated('SPREAD'), ...evaluators, ...spendingHeads];
  return [table([head, ...rows]), ...failed.map(failureText), summary.join('\n')].join('\n\n');
}

export function experimentsTable(experiments: ExperimentSummary[]): string {
  const rows = experiments.map((one) => [
    one.id,
    one.workflow.name,
    one.workflow.version,
    one.model.join(', ') || none,
    [one.status, one.live && 'live', one.scripted && 'scripted'].filter(Boolean).join(', '),
    shown(one.score),
    `${one.done - one.failed}/${one.total}`,
    ...spendingCells(one),
    one.createdAt,
  ]);
  return table([
    ['EXPERIMENT', 'WORKFLOW', 'VERSION', 'MODEL', 'STATUS', 'SCORE', 'PASSED', ...spendingHeads, 'STARTED'],
    ...rows,
  ]);
}

function changeText({ before, after }: Partial<Change> = {}, format: Format = scoreText): string {
  const [from, to] = [shown(before, format), shown(after, format)];
  return from === to ? to : `${from} -> ${to}`;
}

export function comparisonTable({
  before,
  after,
  examples,
  totals,
  regressions,
  improvements,
  regressionThreshold,
}: Comparison): string {
  const evaluators = Object.keys(totals.evaluators);
  const row = (name: string, outcome: string, changes: Comparison['totals']): string[] => {
    const { delta } = changes.score;
    return [
      name,
      outcome,
      changeText(changes.score),
      delta ? `${delta > 0 ? '+' : ''}${delta.toFixed(3)}` : none,
      ...evaluators.map((key) => changeText(own(changes.evaluators, key))),
      ...spendingKeys.map((key) => changeText(changes[key], formats[key])),
    ];
  };
  const side = (label: string, { id, workflow, model }: ExperimentSummary): string[] => [
    label,
    id,
    `${workflow.name} ${workflow.version}`,
    model.join(', '),
  ];
  const rows = examples.map((one) => row(one.name, one.outcome === 'regressed' ? 'REGRESSED' : one.outcome, one));
  return [
    table([side('Before', before), side('After', after)]),
    table([
      ['EXAMPLE', 'OUTCOME', 'SCORE', 'CHANGE', ...evaluators, ...spendingHeads],
      ...rows,
      row('(total)', '', totals),
    ]),
    `${regressions} regressed and ${improvements} improved by more than ${regressionThreshold}.`,
  ].join('\n\n');
}
