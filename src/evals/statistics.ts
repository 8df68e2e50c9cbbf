import type { Spending, Spread } from './evaluations.ts';

/** Drops the noise of binary fractions, so that a mean which is the threshold on paper meets it. */
export function rounded(value: number): number {
  return Math.round(value * 1e9) / 1e9;
}

/** Passes over nulls, and is null if nothing is left. */
export function sum(values: (number | null)[]): number | null {
  const known = values.filter((value) => value !== null);
  return known.length ? rounded(known.reduce((total, value) => total + value, 0)) : null;
}

/** Passes over nulls, and is null if no weight is left. */
export function weightedMean(values: [value: number | null, weight: number][]): number | null {
  let [total, weights] = [0, 0];
  for (const [value, weight] of values) {
    if (value !== null) [total, weights] = [total + value * weight, weights + weight];
  }
  return weights > 0 ? rounded(total / weights) : null;
}

export function mean(values: (number | null)[]): number | null {
  return weightedMean(values.map((value) => [value, 1]));
}

/** Null for fewer than two values. */
export function spreadOf(values: number[]): Spread | null {
  if (values.length < 2) return null;
  const centre = mean(values) ?? 0;
  const squares = values.reduce((total, value) => total + (value - centre) ** 2, 0);
  return {
    min: Math.min(...values),
    max: Math.max(...values),
    deviation: rounded(Math.sqrt(squares / (values.length - 1))),
  };
}

export function spendingOf(parts: Spending[], combine: typeof sum = sum): Spending {
  const of = (key: keyof Spending): number | null => combine(parts.map((part) => part[key]));
  return { tokens: of('tokens') ?? 0, cost: of('cost'), ms: of('ms') ?? 0 };
}

/** Groups in the order in which their keys first come. */
export function groupBy<T, K>(items: T[], keyOf: (item: T) => K): Map<K, T[]> {
  const groups = new Map<K, T[]>();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return groups;
}
