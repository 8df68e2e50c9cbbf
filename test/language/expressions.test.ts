import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { formatDuration, parseDuration } from '../../src/plan/duration.ts';
import { evaluate, isTrue } from '../../src/plan/evaluate.ts';
import { codesOf, planOf, workflow } from './workflow.ts';

const request = JSON.parse(`{
  "n": 4, "word": "naïve 🙂", "none": null, "trap": { "Field": "Trigger.n" }, "braces": "{{ Trigger.n }}",
  "rows": [{ "score": 1, "unit price": 2 }, { "score": 3 }], "odd": { "__proto__": { "x": 1 } }
}`);

function environment(variables, maxNodes = 1000) {
  return { variable: (name) => variables[name], step: () => undefined, maxNodes, warn: () => {} };
}

function compiled(yaml, keys = {}) {
  return planOf({ ...keys, Output: { Value: parse(yaml) } }).body.nodes.at(-1).value;
}

const run = (yaml) => evaluate(compiled(yaml), environment({ Trigger: request }));

describe('operators', () => {
  test.each([
    ['{ Field: "Trigger.rows[0][\\"unit price\\"]" }', 2],
    ['{ Field: "Trigger.rows[*].score" }', [1, 3]],
    ['{ Field: "Trigger.rows[-1].score" }', 3],
    ['{ Field: Trigger.trap }', { Field: 'Trigger.n' }],
    ['{ Text: "{{ Trigger.braces }}|{{Trigger.none}}|{{ Trigger.rows[1] }}" }', '{{ Trigger.n }}||{"score":3}'],
    ['{ Literal: { Field: Nothing } }', { Field: 'Nothing' }],
    ['{ Object: { Length: { Field: Trigger.n } } }', { Length: 4 }],
    ['{ Equals: [{ a: [1], b: 2 }, { b: 2, a: [1] }] }', true],
    ['{ Equals: [4, "4"] }', false],
    ['{ NotEquals: [null, false] }', true],
    [
      '[{ GreaterThan: [2, 2] }, { GreaterOrEqual: [2, 2] }, { LessThan: [a, b] }, { LessOrEqual: [3, 2] }]',
      [false, true, true, false],
    ],
    ['[{ Contains: [{ Field: Trigger.rows }, { score: 3 }] }, { Contains: [banana, nab] }]', [true, false]],
    ['[{ Matches: [INV-204, "^inv-\\\\d+$"] }, { Matches: [INV-204, "(?i)^inv-\\\\d+$"] }]', [false, true]],
    [`{ Matches: [${'a'.repeat(200)}!, "^(a+)+$"] }`, false],
    [
      '[{ And: [false, { Field: Trigger.gone }] }, { Or: [true, { Field: Trigger.gone }] }, { Not: false }]',
      [false, true, true],
    ],
    ['{ If: [false, { Divide: [1, 0] }, other] }', 'other'],
    ['{ Coalesce: [{ Field: Trigger.gone.deep }, { Field: Trigger.none }, 0, { Divide: [1, 0] }] }', 0],
    [
      '[{ Exists: { Field: Trigger.gone } }, { Exists: { Field: Trigger.constructor } }, { Exists: 0 }]',
      [false, false, true],
    ],
    [
      '[{ IsEmpty: { Field: Trigger.gone } }, { IsEmpty: [] }, { IsEmpty: {} }, { IsEmpty: 0 }]',
      [true, true, true, false],
    ],
    ['[{ Length: { Field: Trigger.word } }, { Length: [1, 2] }, { Length: { a: 1 } }]', [7, 2, 1]],
    ['[{ Add: { Field: "Trigger.rows[*].score" } }, { Add: [] }, { Multiply: [-1, 0] }]', [4, 0, 0]],
    ['[{ Subtract: [5, 2] }, { Divide: [1, 4] }, { Min: [3, 1, 2] }, { Max: [3, 1, 2] }]', [3, 0.25, 1, 3]],
    ['[{ Concat: [[1], [[2]]] }, { Concat: [no., 4] }, { Join: [[a, 1], ", "] }]', [[1, [2]], 'no.4', 'a, 1']],
    ['{ Merge: [{ a: 1, b: 1 }, { b: 2 }] }', { a: 1, b: 2 }],
  ])('%s', (yaml, expected) => {
    expect(run(yaml)).toEqual(expected);
  });

  test('keeps __proto__ as a plain key', () => {
    expect(JSON.stringify(run('{ Merge: [{ Field: Trigger.odd }] }'))).toBe('{"__proto__":{"x":1}}');
  });

  test.each([
    ['{ Field: "Trigger.rows[*].price" }', 'Trigger.rows[0] has the fields score, unit price'],
    ['{ Field: "Trigger.rows[2]" }', 'Trigger.rows is a list of 2 items'],
    ['{ Exists: { Length: { Field: Trigger.gone } } }', 'Trigger.gone leads nowhere'],
    ['{ Add: [1, { Field: Trigger.word }] }', 'Add takes numbers, but got the text "naïve 🙂"'],
    ['{ GreaterThan: [1, a] }', 'two numbers or two texts'],
    ['{ Divide: [1, 0] }', 'by zero'],
    ['{ Multiply: [1e300, 1e300] }', 'too large'],
    ['{ Max: [] }', 'empty list'],
    ['{ And: [{ Field: Trigger.n }] }', 'must be true or false, but it is the number 4'],
  ])('%s fails', (yaml, message) => {
    expect(() => run(yaml)).toThrow(message);
  });

  test('a condition must be a boolean', () => {
    expect(() => isTrue(compiled('{ Field: Trigger.none }'), environment({ Trigger: request }))).toThrow(
      'true or false',
    );
  });
});

test('a path that a known schema marks optional reads as null', () => {
  const address = { type: 'object', required: ['city'], properties: { city: { type: 'string' } } };
  const Triggers = [{ New: 'Ask', Schema: { type: 'object', properties: { address } } }];
  const expression = compiled('[{ Field: Trigger.address.city }, { Field: Run.Previous.Content }]', { Triggers });
  expect(evaluate(expression, environment({ Trigger: {}, Run: { Previous: null } }))).toEqual([null, null]);
});

describe('size', () => {
  test.each([
    ['{ Concat: [{ Field: Trigger }, { Field: Trigger }] }', 'x', 'more than 64 MB'],
    ['{ Concat: [{ Field: Trigger }, { Field: Trigger }] }', ['x'.repeat(100)], 'more than 64 MB'],
    ['{ Text: "{{ Trigger }}{{ Trigger }}" }', 'x', 'more than 64 MB'],
    ['[{ Field: Trigger }, { Field: Trigger }]', 1, 'more than 64 MB'],
    ['[{ Field: Trigger }]', 1, 'more than 500 levels'],
  ])('feeding %s its own result fails cleanly', (yaml, seed, message) => {
    const expression = compiled(yaml);
    const grow = () =>
      Array.from({ length: 600 }).reduce((Trigger) => evaluate(expression, environment({ Trigger })), seed);
    expect(grow).toThrow(message);
  });

  test('the ceiling counts operators and operands, but plain data as one', () => {
    const numbers = Array.from({ length: 1200 }, (_, i) => i);
    expect(codesOf(workflow({ Output: { Value: { Add: numbers } } }))).toEqual(['above_ceiling']);
    expect(codesOf(workflow({ Output: { Value: numbers } }))).toEqual([]);
    expect(() => evaluate(compiled('{ Add: [1, 2, 3] }'), environment({}, 4))).toThrow('more than 4 nodes');
  });
});

describe('durations', () => {
  test.each([
    ['PT5M', 300_000],
    ['PT0.5S', 500],
    ['P2DT1H', 176_400_000],
    ['30s', 30_000],
    ['250ms', 250],
    ['1h 30m', 5_400_000],
  ])('%s is %d ms', (text, ms) => {
    expect(parseDuration(text)).toBe(ms);
    expect(parseDuration(formatDuration(ms))).toBe(ms);
  });

  test.each(['', 'P', 'PT', 'P1M', '5', '5M', '-5s', 'soon'])('%j is none', (text) => {
    expect(parseDuration(text)).toBeUndefined();
  });
});
