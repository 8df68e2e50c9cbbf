import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ruleTree } from '../../src/evals/evaluators/diff-rules.ts';
import { exactDiff } from '../../src/evals/evaluators/exact-diff.ts';
import { readEvaluators } from '../../src/evals/evaluators/file.ts';
import { evaluatorsOf } from './lab.ts';

const diff = (config, expected, actual) =>
  exactDiff(expected, actual, { rules: ruleTree(config), strict: false, isFile: () => false });
const list = (rule) => ({ rules: { r: rule } });
const byId = list({ order: 'unordered', matchBy: 'id' });

test.each([
  ['the share of top-level fields', {}, { a: 1, b: { c: 2, d: 3 } }, { a: 1, b: { c: 2, d: 4 }, e: 5 }, 0.5, ['b.d']],
  ['null and empty text unchecked', {}, { a: null, b: '', c: { d: null } }, { a: 1 }, null, []],
  ['placeholders', {}, { a: '__any__', f: { fileId: '__any__' } }, { a: [1], f: 'file_1' }, 1, []],
  ['coercion', {}, { a: 12.5, b: '7', c: true, d: 'No' }, { a: '12.50', b: 7, c: 'yes', d: false }, 1, []],
  [
    'no coercion of blanks',
    {},
    { a: 0, b: false, c: 0, d: 16 },
    { a: '', b: null, c: [], d: '0x10' },
    0,
    ['a', 'b', 'c', 'd'],
  ],
  ['relative tolerance', {}, { a: 1e6, b: 1 }, { a: 1e6 + 0.5, b: 1.00001 }, 0.5, ['b']],
  ['ids digit for digit', {}, { a: '20260412345' }, { a: '20260412346' }, 0, ['a']],
  [
    'inherited tolerance',
    { rules: { $: { numericTolerance: 0.01 }, 'b.c': { numericTolerance: 0 } } },
    { a: [1.1], b: { c: 1 } },
    { a: [1.11], b: { c: 1.001 } },
    0.5,
    ['b.c'],
  ],
  [
    'only listed subtrees',
    { rules: { 'r[].cost': {} } },
    { a: 1, r: [{ cost: 1, n: 1 }, { cost: 2 }] },
    { a: 2, r: [{ cost: 1, n: 9 }, { cost: 3 }] },
    0,
    ['r[1].cost'],
  ],
  ['extra fields', { rules: { $: { allowExtraFields: false } } }, { a: 1 }, { a: 1, b: 2, _grounding: {} }, 0.5, ['b']],
  ['a missing object', {}, { a: { b: 1 } }, {}, 0, ['a']],
  ['an output that is no object', {}, { a: 1 }, null, 0, ['a']],
  ['a list as the output', {}, [1, 2], [1, 3], 0, ['[1]']],
  ['at least', {}, { r: [1, 2], s: [1, 2] }, { r: [1, 2, 3], s: [1] }, 0.5, ['s[1]']],
  ['at most', { rules: { $: { items: 'at-most' } } }, { r: [1, 2], s: [1] }, { r: [1], s: [1, 2] }, 0.5, ['s[1]']],
  ['exactly', list({ items: 'exactly' }), { r: [1] }, { r: [1, 2] }, 0, ['r[1]']],
  ['distinct partners', list({ order: 'unordered' }), { r: [1, 1] }, { r: [1, 2] }, 0, ['r']],
  [
    'the best pairing',
    list({ order: 'unordered' }),
    { r: [{ a: 1 }, { a: 1, b: 2 }] },
    { r: [{ a: 1, b: 2 }, { a: 1 }] },
    1,
    [],
  ],
  [
    'matchBy',
    byId,
    {
      r: [
        { id: 1, n: 1 },
        { id: 2, n: 2 },
      ],
    },
    {
      r: [
        { id: 2, n: 5 },
        { id: 1, n: 1 },
      ],
    },
    0,
    ['r[0].n'],
  ],
  ['strict identities', byId, { r: [{ id: 1 }] }, { r: [{ id: '1' }] }, 0, ['r']],
  ['unique identities', byId, { r: [{ id: 1 }] }, { r: [{ id: 1 }, { id: 1 }] }, 0, ['r']],
  ['matchBy not inherited', byId, { r: [{ id: 1, t: ['a', 'b'] }] }, { r: [{ id: 1, t: ['b', 'a'] }] }, 1, []],
  [
    'the older form',
    { paths: ['r', 's'], unorderedPaths: ['r'], allowExtraFields: false },
    { r: [1, 2], s: [1], t: 1 },
    { r: [2, 1], s: [1, 2] },
    0.5,
    ['s[1]'],
  ],
  ['inherited keys', {}, JSON.parse('{"__proto__":{"a":1},"constructor":"x"}'), {}, 0, ['__proto__', 'constructor']],
])('exact-diff: %s', (_, config, expected, actual, score, paths) => {
  const found = diff(config, expected, actual);
  expect([found.score, found.differences.map(({ path }) => path)]).toEqual([score, paths]);
});

test('an unordered list matches any shuffle of itself, whatever its items leave out', () => {
  const items = fc.array(fc.record({ a: fc.nat(2), b: fc.nat(2), keep: fc.subarray(['a', 'b']), place: fc.nat() }));
  const property = fc.property(items, (all) => {
    const expected = all.map((item) => Object.fromEntries(item.keep.map((key) => [key, item[key]])));
    const actual = all.toSorted((x, y) => x.place - y.place);
    return diff(list({ order: 'unordered', items: 'exactly' }), { r: expected }, { r: actual }).score === 1;
  });
  fc.assert(property, { seed: 6 });
});

test('the threshold is the top-level one, else the weighted mean of those in configs, else 0.7', () => {
  const one = (name, weight, passThreshold?) => ({ name, weight, type: 'exact-diff', config: { passThreshold } });
  const some = [one('a', 3, 1), one('b', 1, 0.6), one('c', 5)];
  const files = [
    evaluatorsOf(some, { passThreshold: 0 }),
    evaluatorsOf(some),
    evaluatorsOf([{ name: 'a', type: 'exact-diff' }]),
  ];
  expect(files.map((file) => readEvaluators(file).passThreshold)).toEqual([0, 0.9, 0.7]);
});

test.each([
  ['exact-dif', {}, /:3:11: .*exact-dif/],
  ['exact-diff', { rules: { a: {} }, paths: ['a'] }, /paths cannot stand beside rules/],
  ['exact-diff', { rules: { 'rows[0]': {} } }, /rows\[0\] is not a path/],
  ['exact-diff', { rules: { rows: { matchBy: 'id' } } }, /unordered list/],
  ['exact-diff', { rules: { rows: { tolerance: 1 } } }, /tolerance/],
  ['llm-judge', undefined, /promptExtension/],
  ['llm-judge', { promptExtension: 'Is it polite?', mode: 'discrete' }, /needs labels/],
  [
    'custom-script',
    { function: 'function scoreScript(actual, expected): number { return 1 }' },
    /expected, then actual/,
  ],
  ['custom-script', { function: 'function scoreScript(expected, actual): string { return "" }' }, /must be number/],
])('a mistaken %s is refused: %j', (type, config, message) => {
  expect(() => readEvaluators(evaluatorsOf([{ name: 'a', type, config }]))).toThrow(message);
});
