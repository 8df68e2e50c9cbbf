import { type Json, own } from '../../plan/json.ts';

const relativeTolerance = 1e-6;
const numeral = /^[-+]?(\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?$/i;
const truths: Record<string, boolean> = { true: true, yes: true, false: false, no: false };

function numberOf(value: Json | undefined): number {
  if (typeof value === 'number') return value;
  return typeof value === 'string' && numeral.test(value.trim()) ? Number(value) : Number.NaN;
}

function truthOf(value: Json | undefined): Json | undefined {
  return typeof value === 'string' ? own(truths, value.trim().toLowerCase()) : value;
}

/** Whether two scalars are the same once numerals are read as numbers, and yes and no as booleans. */
export function looselyEqual(expected: Json, actual: Json | undefined, tolerance: number | undefined): boolean {
  if (expected === actual) return true;
  if (typeof expected === 'boolean' || typeof actual === 'boolean') return truthOf(expected) === truthOf(actual);
  // Two strings of digits are usually ids, and the relative tolerance would let a long one be off by a few.
  if (tolerance === undefined && [expected, actual].every((one) => typeof one === 'string' && /^\d+$/.test(one))) {
    return String(expected).replace(/^0+/, '') === String(actual).replace(/^0+/, '');
  }
  const [a, b] = [numberOf(expected), numberOf(actual)];
  const size = Math.max(Math.abs(a), Math.abs(b));
  const allowed = tolerance === undefined ? size * relativeTolerance : tolerance + size * Number.EPSILON;
  return Number.isFinite(size) && Math.abs(a - b) <= allowed;
}
