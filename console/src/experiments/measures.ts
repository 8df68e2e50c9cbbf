import type { Spending } from '../../../src/evals/evaluations.ts';
import { count, dollars, duration } from '../format.ts';

export interface Measure {
  key: 'score' | keyof Spending;
  label: string;
  /** The top of its scale, if that does not depend on the values. */
  most?: number;
  format(value: number | null): string;
}

function orDash(format: (value: number) => string): Measure['format'] {
  return (value) => (value === null ? '–' : format(value));
}

export const score: Measure = { key: 'score', label: 'Score', most: 1, format: orDash((value) => value.toFixed(2)) };
const cost: Measure = { key: 'cost', label: 'Cost', format: dollars };
const tokens: Measure = { key: 'tokens', label: 'Tokens', format: orDash(count) };
const time: Measure = { key: 'ms', label: 'Working time', format: orDash(duration) };

export const measures = [score, cost, tokens, time];

/** Tokens stand in for cost where no model has a price. */
export function chartedMeasures(spent: Pick<Spending, 'cost'>[]): Measure[] {
  return [score, spent.some((one) => one.cost !== null) ? cost : tokens, time];
}
