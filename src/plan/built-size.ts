import { FailureError } from './failure.ts';
import type { Json } from './json.ts';

/** Roughly in characters of JSON. */
const maxSize = 64 * 1024 * 1024;
const maxDepth = 500;
const worthRemembering = 256;

interface Extent {
  size: number;
  depth: number;
}

/** Values never change, and `[Feed, Feed]` in a loop shares its halves, so each large part is measured once. */
const extents = new WeakMap<object, Extent>();

export function checkSize(size: number): void {
  if (size <= maxSize) return;
  throw new FailureError('bad_expression', `The expression builds a value of more than ${maxSize / 1024 / 1024} MB.`);
}

/** Roughly the length of a value's JSON. Fails if the value is too large or too deep to be written as JSON. */
export function sizeOf(value: Json): number {
  const { size } = measure(value, 0);
  checkSize(size);
  return size;
}

function measure(value: Json, above: number): Extent {
  if (typeof value === 'string') return { size: value.length + 2, depth: 0 };
  if (value === null || typeof value !== 'object') return { size: 8, depth: 0 };
  const known = extents.get(value);
  if (above + (known?.depth ?? 1) > maxDepth) {
    throw new FailureError('bad_expression', `The expression builds a value nested more than ${maxDepth} levels deep.`);
  }
  if (known) return known;
  const extent = { size: 2, depth: 1 };
  if (!Array.isArray(value)) for (const key of Object.keys(value)) extent.size += key.length + 3;
  for (const member of Array.isArray(value) ? value : Object.values(value)) {
    const { size, depth } = measure(member, above + 1);
    extent.size += size + 1;
    extent.depth = Math.max(extent.depth, depth + 1);
  }
  if (extent.size > worthRemembering) extents.set(value, extent);
  return extent;
}
