import { checkSize, sizeOf } from './built-size.ts';
import { breadthOf, spend } from './effort.ts';
import type { Operator } from './expression.ts';
import { FailureError } from './failure.ts';
import { asText, deepEqual, isObject, type Json } from './json.ts';
import { matcherOf } from './pattern.ts';

/** These choose which of their operands to evaluate, so the evaluator has them. */
export type LazyOperator = 'And' | 'Or' | 'Coalesce' | 'If';

type Operate = (operand: Json, name: string) => Json;

export function describeValue(value: Json): string {
  if (value === null || typeof value === 'boolean') return String(value);
  if (typeof value === 'number') return `the number ${value}`;
  if (typeof value === 'string')
    return `the text ${JSON.stringify(value.length > 40 ? `${value.slice(0, 40)}…` : value)}`;
  return Array.isArray(value) ? 'a list' : 'a map';
}

export function refuse(name: string, wanted: string, ...values: Json[]): never {
  throw new FailureError(
    'bad_expression',
    `${name} takes ${wanted}, but got ${values.map(describeValue).join(' and ')}.`,
  );
}

export function asList(operand: Json, name: string): Json[] {
  return Array.isArray(operand) ? operand : refuse(name, 'a list', operand);
}

/** Null adds nothing; a list or a map is written as JSON. */
export function joinText(values: Json[], separator: string): string {
  const size = sizeOf(values) + separator.length * values.length;
  checkSize(size);
  spend(size / 256 + values.length / 8);
  return values.map((value) => (value === null ? '' : asText(value))).join(separator);
}

function binary(operate: (a: Json, b: Json, name: string) => Json): Operate {
  return (operand, name) => {
    const [a, b, extra] = asList(operand, name);
    if (a === undefined || b === undefined || extra !== undefined) return refuse(name, 'a list of two values', operand);
    return operate(a, b, name);
  };
}

function comparison(holds: <T extends number | string>(a: T, b: T) => boolean): Operate {
  return binary((a, b, name) => {
    if (typeof a === 'number' && typeof b === 'number') return holds(a, b);
    if (typeof a === 'string' && typeof b === 'string') return holds(a, b);
    return refuse(name, 'two numbers or two texts', a, b);
  });
}

function asNumber(value: Json, name: string): number {
  return typeof value === 'number' ? value : refuse(name, 'numbers', value);
}

function finite(result: number, name: string): number {
  if (!Number.isFinite(result)) throw new FailureError('bad_expression', `${name} gives a number that is too large.`);
  // JSON has no negative zero.
  return result + 0;
}

function fold(combine: (a: number, b: number) => number, empty?: number): Operate {
  return (operand, name) => {
    const numbers = asList(operand, name).map((value) => asNumber(value, name));
    spend(numbers.length / 16);
    if (numbers.length)
      return finite(
        numbers.reduce((a, b) => combine(a, b)),
        name,
      );
    if (empty === undefined) throw new FailureError('bad_expression', `${name} of an empty list has no value.`);
    return empty;
  };
}

function matches(text: Json, pattern: Json, name: string): boolean {
  if (typeof text !== 'string' || typeof pattern !== 'string')
    return refuse(name, 'a text and a pattern', text, pattern);
  return matcherOf(pattern)(text);
}

function equal(a: Json, b: Json): boolean {
  spend(a !== b && typeof a === 'object' && typeof b === 'object' ? sizeOf(b) / 64 : 1 / 64);
  return deepEqual(a, b);
}

function entriesOf(map: Json, name: string): [string, Json][] {
  if (!isObject(map)) return refuse(name, 'maps', map);
  spend(2 * breadthOf(map));
  return Object.entries(map);
}

function concat(operand: Json, name: string): Json {
  const values = asList(operand, name);
  sizeOf(values);
  if (values.every((value) => Array.isArray(value))) {
    for (const list of values) spend(list.length / 8);
    return values.flat();
  }
  const other = values.find((value) => typeof value === 'object');
  return other === undefined ? joinText(values, '') : refuse(name, 'either lists alone or texts alone', other);
}

function length(value: Json, name: string): number {
  if (Array.isArray(value)) return value.length;
  if (isObject(value)) {
    const keys = breadthOf(value);
    spend(keys / 4);
    return keys;
  }
  if (typeof value !== 'string') return refuse(name, 'a text, a list or a map', value);
  spend(value.length / 128);
  let characters = 0;
  for (const _ of value) characters++;
  return characters;
}

export const operators: Record<Exclude<Operator, LazyOperator>, Operate> = {
  Equals: binary(equal),
  NotEquals: binary((a, b) => !equal(a, b)),
  GreaterThan: comparison((a, b) => a > b),
  GreaterOrEqual: comparison((a, b) => a >= b),
  LessThan: comparison((a, b) => a < b),
  LessOrEqual: comparison((a, b) => a <= b),
  Contains: binary((whole, part, name) => {
    if (Array.isArray(whole)) return whole.some((item) => equal(item, part));
    if (typeof whole !== 'string' || typeof part !== 'string')
      return refuse(name, 'a list and a value, or two texts', whole, part);
    spend(whole.length / 256);
    return whole.includes(part);
  }),
  Matches: binary(matches),
  Add: fold((a, b) => a + b, 0),
  Multiply: fold((a, b) => a * b, 1),
  Min: fold(Math.min),
  Max: fold(Math.max),
  Concat: concat,
  Merge: (operand, name) => Object.fromEntries(asList(operand, name).flatMap((map) => entriesOf(map, name))),
  Subtract: binary((a, b, name) => finite(asNumber(a, name) - asNumber(b, name), name)),
  Divide: binary((a, b, name) => {
    if (b === 0) throw new FailureError('bad_expression', 'Divide cannot divide by zero.');
    return finite(asNumber(a, name) / asNumber(b, name), name);
  }),
  Join: binary((list, separator, name) =>
    Array.isArray(list) && typeof separator === 'string'
      ? joinText(list, separator)
      : refuse(name, 'a list and a separator', list, separator),
  ),
  Not: (value, name) => (typeof value === 'boolean' ? !value : refuse(name, 'true or false', value)),
  Exists: (value) => value !== null,
  IsEmpty: (value, name) => value === null || value === '' || (typeof value === 'object' && length(value, name) === 0),
  Length: length,
};
