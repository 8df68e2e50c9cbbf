import { defaultOperators, type FilterImplOptions, type Operators } from 'liquidjs';
import { sizeOf } from './built-size.ts';
import { spend } from './effort.ts';
import { type Json, own } from './json.ts';

export type Filter = Extract<FilterImplOptions, (...args: never[]) => unknown>;

/** These cost the same for any length, or no more than the copy that Liquid itself counts. */
const lightFilters = new Set([
  ...['size', 'first', 'last', 'default', 'slice', 'truncate', 'append', 'prepend'],
  ...['push', 'pop', 'shift', 'unshift', 'concat', 'reverse'],
]);

/** The effort for each item of a list, where it is not 1. */
const itemRates: Record<string, number> = {
  join: 1 / 8,
  compact: 1 / 8,
  sort: 3,
  sort_natural: 3,
  group_by: 4,
  sample: 4,
};
/** The effort for each character of a text, where it is not a sixteenth. */
const characterRates: Record<string, number> = { slugify: 1 / 4, escape_once: 1 / 4 };

/** A filter that spends effort by the length of what it is given. */
export function chargedFilter(name: string, filter: Filter): Filter {
  const perItem = own(itemRates, name) ?? (name.endsWith('_exp') ? 3 : 1);
  const perCharacter = own(characterRates, name) ?? 1 / 16;
  const fixed = name.startsWith('date') ? 20 : 1;
  const light = lightFilters.has(name);
  const nests = name === 'push' || name === 'unshift';
  return function (value, ...rest) {
    spend(fixed + (light ? 0 : effortOf(value, perItem, perCharacter)));
    const result: unknown = filter.call(this, value, ...rest);
    if (name === 'split') spend(effortOf(result, 1 / 4, 0));
    // A list that is pushed into itself doubles for nothing, until it is written out.
    if (nests && Array.isArray(rest[0])) sizeOf(result as Json);
    return result;
  };
}

/** `contains` and `==` go through lists. */
export const chargedOperators: Operators = Object.fromEntries(
  Object.entries(defaultOperators).map(([name, operate]) => [
    name,
    (...operands: unknown[]): boolean => {
      const [left, right] = operands;
      if (name === 'contains' || Array.isArray(right)) spend(effortOf(left, 1 / 2, 1 / 256));
      return (operate as (...operands: unknown[]) => boolean)(...operands);
    },
  ]),
);

function effortOf(value: unknown, perItem: number, perCharacter: number): number {
  if (Array.isArray(value)) return value.length * perItem;
  return typeof value === 'string' ? value.length * perCharacter : 0;
}
