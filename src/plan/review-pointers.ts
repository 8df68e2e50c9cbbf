import { spend } from './effort.ts';
import { FailureError } from './failure.ts';
import { keysOf } from './field-path.ts';
import { isObject, type Json } from './json.ts';

export type Scalar = null | boolean | number | string;

export interface Leaf {
  /** A JSON pointer. */
  pointer: string;
  path: string[];
  value: Scalar;
}

export function leavesOf(data: Json): Leaf[] {
  const leaves: Leaf[] = [];
  mapLeaves(data, (leaf) => {
    leaves.push(leaf);
    return leaf.value;
  });
  return leaves;
}

/** A copy of `value` with each scalar replaced. */
export function mapLeaves(value: Json, replace: (leaf: Leaf) => Json, path: string[] = [], pointer = ''): Json {
  spend(8);
  const inner = (member: Json, key: string): Json =>
    mapLeaves(member, replace, [...path, key], `${pointer}/${key.replaceAll('~', '~0').replaceAll('/', '~1')}`);
  if (Array.isArray(value)) return value.map((item, index) => inner(item, String(index)));
  if (!isObject(value)) return replace({ pointer, path, value });
  return Object.fromEntries(Object.entries(value).map(([key, member]) => [key, inner(member, key)]));
}

interface Branch<T> {
  next: Map<string, Branch<T>>;
  entry?: { pattern: string; value: T; literals: number; length: number };
}

/** Values by pointer pattern. A pattern covers the leaves at and below it, and `*` stands for any one segment. */
export class Patterns<T> {
  private readonly root: Branch<T> = { next: new Map() };
  private readonly unused = new Set<string>();

  /** `setting` names where the patterns were written, for messages. */
  constructor(
    private readonly setting: string,
    entries: [string, T][],
  ) {
    for (const [pattern, value] of entries) {
      if (pattern !== '' && !pattern.startsWith('/')) throw this.mistake(`${pattern} must start with /`);
      const segments = keysOf(pattern);
      let branch = this.root;
      for (const key of segments) {
        const next = branch.next.get(key) ?? { next: new Map() };
        branch.next.set(key, next);
        branch = next;
      }
      const literals = segments.filter((segment) => segment !== '*').length;
      branch.entry = { pattern, value, literals, length: segments.length };
      this.unused.add(pattern);
    }
  }

  /** The values of the patterns that cover a leaf: the one with the most literal segments first, then the longest. */
  covering(leaf: Leaf): T[] {
    return this.entries(leaf).map((entry) => entry.value);
  }

  /** The value of the most specific pattern. Fails on a tie. */
  best(leaf: Leaf): T | undefined {
    const [first, second] = this.entries(leaf);
    if (first && second && first.literals === second.literals && first.length === second.length) {
      throw this.mistake(`${first.pattern} and ${second.pattern} fit ${leaf.pointer} equally well`);
    }
    return first?.value;
  }

  /** Fails if a pattern has covered none of the leaves looked up. */
  assertAllUsed(): void {
    for (const pattern of this.unused) throw this.mistake(`${pattern} matches no field of the data`);
  }

  private entries({ path }: Leaf): NonNullable<Branch<T>['entry']>[] {
    const reached = [this.root];
    let frontier = [this.root];
    for (const key of path) {
      const keys = key === '*' ? [key] : [key, '*'];
      frontier = frontier.flatMap((branch) => keys.flatMap((each) => branch.next.get(each) ?? []));
      reached.push(...frontier);
    }
    const entries = reached.flatMap((branch) => branch.entry ?? []);
    for (const { pattern } of entries) this.unused.delete(pattern);
    return entries.sort((a, b) => b.literals - a.literals || b.length - a.length);
  }

  private mistake(problem: string): FailureError {
    return new FailureError('invalid_selection', `In ${this.setting}, ${problem}.`);
  }
}
