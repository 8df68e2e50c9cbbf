import type { Experiment } from '../evaluations.ts';
import { failureLines } from './failures.ts';

type Cell = string | number | boolean | null | undefined;

/**
 * A spreadsheet takes text that starts with a sign or = for a formula, and where it splits on ; or a tab, text
 * after one of those too.
 */
function cell(value: Cell): string {
  if (typeof value !== 'string') return String(value ?? '');
  const inert = value.replace(/(^|[;\t\r\n])(?=[ "]*[=+\-@＝＋－＠])|^(?=[\t\r\n])/g, "$1'");
  return /[",;\s]/.test(inert) ? `"${inert.replaceAll('"', '""')}"` : inert;
}

/** A row for each run, and a column for each evaluator. The byte order mark tells Excel that it is UTF-8. */
export function csvReport({ examples }: Experiment): string {
  const evaluators = [...new Set(examples.flatMap(({ scores }) => Object.keys(scores)))];
  const header = [
    'example',
    'repeat',
    'runId',
    'score',
    'passed',
    ...evaluators.map((name) => `score:${name}`),
    'tokens',
    'cost',
    'ms',
    'details',
  ];
  const rows = examples.flatMap(({ name, trials }) =>
    trials.map((trial): Cell[] => {
      const { pass, runId, score, passed, verdicts, tokens, cost, ms } = trial;
      const scores = evaluators.map((key) => verdicts.find(({ evaluator }) => evaluator === key)?.score);
      return [name, pass, runId, score, passed, ...scores, tokens, cost, ms, failureLines(trial).join('\n')];
    }),
  );
  return `\uFEFF${[header, ...rows].map((row) => `${row.map(cell).join(',')}\r\n`).join('')}`;
}
