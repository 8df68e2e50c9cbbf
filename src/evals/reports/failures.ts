import type { Trial } from '../evaluations.ts';

/** Why a trial did not pass: its error, and what each evaluator found wanting. */
export function failureLines({ passed, error, verdicts }: Trial): string[] {
  if (passed) return [];
  const wanting = verdicts.filter(({ score }) => score !== null && score < 1);
  const lines = wanting.flatMap(({ evaluator, score, label, details, runId }) => {
    const lead = runId ? `${evaluator} gave ${label ?? score}` : evaluator;
    return details.length ? details.map((detail) => `${lead}: ${detail}`) : [lead];
  });
  return error ? [error, ...lines] : lines;
}
