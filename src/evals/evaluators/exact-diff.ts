import { isObject, type Json, type JsonObject, own } from '../../plan/json.ts';
import { BrokenExample, pathOf } from '../datasets/example.ts';
import type { Difference } from '../evaluations.ts';
import { rounded } from '../statistics.ts';
import { descend, everyItem, type Position, type RuleTree, rootOf } from './diff-rules.ts';
import { looselyEqual } from './loose-equality.ts';
import { pairUp } from './pairing.ts';

export const anything = '__any__';

const mostDifferences = 50;
const longestValue = 200;
/** Pairing with no `matchBy` compares every item with every other. */
const mostUnkeyedItems = 1000;

export interface DiffTerms {
  rules: RuleTree;
  /** Nothing is coerced, and an expected null or empty text is checked. */
  strict: boolean;
  /** Whether a value of the output names a file with the same bytes as the example's file at `path`. */
  isFile(path: string, actual: Json | undefined): boolean;
}

/** The score is the share of the checked top-level fields that match; null if none is checked. */
export function exactDiff(
  expected: Json,
  actual: Json,
  terms: DiffTerms,
): { score: number | null; differences: Difference[] } {
  const differ = new Differ(terms);
  const root = rootOf(terms.rules);
  const fields =
    isObject(expected) && !differ.isLeaf(expected)
      ? differ.fields(expected, isObject(actual) ? actual : {}, root, '')
      : [differ.compare(expected, actual, root, '')];
  const checked = fields.filter((outcome) => outcome !== undefined);
  const score = checked.length ? rounded(checked.filter(Boolean).length / checked.length) : null;
  return { score, differences: differ.differences };
}

/** Whether a value matches; undefined if nothing in it is checked. */
type Outcome = boolean | undefined;

function combined(outcomes: Outcome[]): Outcome {
  return outcomes.includes(false) ? false : outcomes.find(Boolean);
}

/** A `path` of null asks only for the outcome, and records no difference. */
class Differ {
  readonly differences: Difference[] = [];

  constructor(private readonly terms: DiffTerms) {}

  isLeaf(expected: JsonObject): boolean {
    return pathOf(expected) !== undefined || (expected.fileId === anything && Object.keys(expected).length === 1);
  }

  compare(expected: Json, actual: Json | undefined, at: Position, path: string | null): Outcome {
    if (!at.listed && !at.tree) return undefined;
    if (Array.isArray(expected)) return this.list(expected, actual, at, path);
    if (isObject(expected) && !this.isLeaf(expected)) {
      if (isObject(actual))
        return combined([
          ...this.fields(expected, actual, at, path),
          Object.keys(expected).length ? undefined : at.listed || undefined,
        ]);
      const isChecked = Object.keys(expected).length ? this.fields(expected, {}, at, null).includes(false) : at.listed;
      return isChecked ? this.differ(path, expected, actual) : undefined;
    }
    const { strict, isFile } = this.terms;
    if (!at.listed || (!strict && (expected === null || expected === ''))) return undefined;
    const file = pathOf(expected);
    if (file !== undefined)
      return isFile(file, actual) || this.differ(path, expected, actual, `is not the same file as ${file}`);
    if (expected === anything || isObject(expected)) return true;
    const isSame = strict ? expected === actual : looselyEqual(expected, actual, at.numericTolerance);
    return isSame || this.differ(path, expected, actual);
  }

  fields(expected: JsonObject, actual: JsonObject, at: Position, path: string | null): Outcome[] {
    const below = (key: string): string | null => path && `${path}.${key}`;
    const pathTo = (key: string): string | null => (path === '' ? key : below(key));
    const keysOf = (value: JsonObject): string[] => Object.keys(value).filter((key) => key !== '_grounding');
    const extra =
      at.listed && at.allowExtraFields === false ? keysOf(actual).filter((key) => !Object.hasOwn(expected, key)) : [];
    return [
      ...keysOf(expected).map((key) =>
        this.compare(expected[key] ?? null, own(actual, key), descend(at, key), pathTo(key)),
      ),
      ...extra.map((key) => this.differ(pathTo(key), undefined, actual[key])),
    ];
  }

  private list(expected: Json[], actual: Json | undefined, at: Position, path: string | null): Outcome {
    const inner = descend(at, everyItem);
    if (!inner.listed && !inner.tree) return undefined;
    if (!Array.isArray(actual)) return this.differ(path, expected, actual);
    const { items = 'at-least', order, matchBy } = at;
    const pathTo = (index: number): string | null => (path === null ? null : `${path}[${index}]`);
    let partners: (number | undefined)[];
    if (order !== 'unordered') partners = actual.map((_, index) => (index < expected.length ? index : undefined));
    else if (matchBy === undefined) partners = this.pairByValue(expected, actual, inner);
    else {
      const keyed = pairByKeys(expected, actual, [matchBy].flat());
      if (typeof keyed === 'string') return this.differ(path, expected, actual, keyed);
      partners = keyed;
    }
    const paired = new Set(partners);
    const outcomes = actual.map((item, index) => {
      const partner = partners[index];
      if (partner !== undefined) return this.compare(expected[partner] ?? null, item, inner, pathTo(index));
      return items === 'at-least' || this.differ(pathTo(index), undefined, item);
    });
    for (const [index, item] of expected.entries()) {
      if (items === 'at-most' || paired.has(index)) continue;
      outcomes.push(
        order === 'unordered'
          ? this.differ(path, item, undefined, `has no item that matches ${shown(item)}`)
          : this.differ(pathTo(index), item, undefined),
      );
    }
    return !outcomes.includes(false);
  }

  private pairByValue(expected: Json[], actual: Json[], at: Position): (number | undefined)[] {
    if (Math.min(expected.length, actual.length) > mostUnkeyedItems) {
      throw new BrokenExample(`An unordered list of more than ${mostUnkeyedItems} items needs matchBy.`);
    }
    const fits = (left: number, right: number): boolean =>
      this.compare(expected[left] ?? null, actual[right], at, null) !== false;
    return pairUp(expected.length, actual.length, fits);
  }

  private differ(where: string | null, expected: Json | undefined, actual: Json | undefined, problem?: string): false {
    if (where === null || this.differences.length >= mostDifferences) return false;
    const path = where || '$';
    const found = actual === undefined ? 'is missing' : `is ${shown(actual)}`;
    const wanted = expected === undefined ? 'nothing' : shown(expected);
    const message = `${path} ${problem ?? `${found}, expected ${wanted}`}`;
    this.differences.push({ path, expected: cut(expected), actual: cut(actual), message });
    return false;
  }
}

/** Gives each actual item's partner, or why the keys do not tell the items apart. */
function pairByKeys(expected: Json[], actual: Json[], keys: string[]): (number | undefined)[] | string {
  const identityOf = (item: Json): string | undefined => {
    const values = keys.map((key) => (isObject(item) ? (own(item, key) ?? null) : null));
    return values.includes(null) ? undefined : JSON.stringify(values);
  };
  const [wanted, found] = [expected.map(identityOf), actual.map(identityOf)];
  const names = keys.join(', ');
  if (wanted.includes(undefined)) return `expects an item with no ${names}`;
  for (const [identities, verb] of [
    [wanted, 'expects'],
    [found, 'has'],
  ] as const) {
    const seen = new Set<string>();
    const twice = identities.find((identity) => identity !== undefined && seen.size === seen.add(identity).size);
    if (twice) return `${verb} two items whose ${names} is ${twice.slice(1, -1).slice(0, longestValue)}`;
  }
  const indexes = new Map(wanted.map((identity, index) => [identity, index]));
  return found.map((identity) => indexes.get(identity));
}

function shown(value: Json): string {
  const text = JSON.stringify(value);
  return text.length > longestValue ? `${text.slice(0, longestValue)}…` : text;
}

function cut(value: Json | undefined): Json | undefined {
  return value === undefined || JSON.stringify(value).length <= longestValue ? value : shown(value);
}
