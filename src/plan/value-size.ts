import type { Json } from './json.ts';

const maxDepth = 200;

/** Why a value from outside may not enter a run, as the rest of a sentence about it; undefined if it may. */
export function valueProblem(value: Json, maxSize: number): string | undefined {
  let size = 0;
  const fits = (part: Json | undefined, depth: number): boolean => {
    size += typeof part === 'string' ? part.length + 2 : 2;
    if (size > maxSize) return false;
    if (typeof part !== 'object' || part === null) return true;
    if (depth >= maxDepth) return false;
    if (Array.isArray(part)) return part.every((item) => fits(item, depth + 1));
    return Object.keys(part).every((key) => fits(key, depth) && fits(part[key], depth + 1));
  };
  if (fits(value, 0)) return undefined;
  return size > maxSize
    ? `is larger than the ValueSize ceiling of ${maxSize} bytes`
    : `is nested more than ${maxDepth} levels deep`;
}
