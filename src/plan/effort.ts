import { FailureError } from './failure.ts';

/**
 * Effort stands in for time, since a clock would not replay: a unit is roughly a microsecond of an idle core. It is
 * counted from values alone, never from what a cache holds, so every worker counts the same.
 */
export const mostEffort = 2_000_000;

/** Metered work is synchronous, so runs that share this module never share a count. */
let spent = 0;
let limit = Number.POSITIVE_INFINITY;

export class TooMuchWork extends FailureError {
  constructor() {
    const fix = 'Work on fewer items at a time, or use transform.script';
    super('too_much_work', `It would compute for longer than one step may. ${fix}.`);
  }
}

interface Meter {
  most?: number;
  /** Hears the effort that the work took, however it ended. */
  onEnd?(effort: number): void;
}

/** Runs work that fails once it has spent `most`, or all that is left to the metered work around it. */
export function metered<T>(work: () => T, { most = mostEffort, onEnd }: Meter = {}): T {
  const outer = limit;
  if (outer === Number.POSITIVE_INFINITY) spent = 0;
  const before = spent;
  limit = Math.min(outer, before + most);
  try {
    return work();
  } finally {
    limit = outer;
    onEnd?.(spent - before);
  }
}

/** Called before the work that it pays for. */
export function spend(effort: number): void {
  spent += effort;
  if (spent > limit) throw new TooMuchWork();
}

/** How many characters, items or keys a value has at its top. */
export function breadthOf(value: unknown): number {
  if (typeof value === 'string' || Array.isArray(value)) return value.length;
  return typeof value === 'object' && value !== null ? Object.keys(value).length : 0;
}
