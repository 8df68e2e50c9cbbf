import { describe, expect, test } from 'vitest';
import { checkableSchema } from '../../src/activities/tools/mcp-schema.ts';
import { check } from '../../src/language/index.ts';
import { conform, schemaMistake } from '../../src/plan/schema.ts';

const problemsOf = (schema, value) => conform(schema, value).problems.map(({ message }) => message);
const rows = (count) => Array.from({ length: count }, (_, id) => ({ id, name: `row ${id}` }));
const photograph = 'A'.repeat(8_000_000);

const tree = {
  anyOf: ['folder', 'link'].map((kind) => ({ properties: { kind: { const: kind }, child: { $ref: '#' } } })),
};
const branch = (depth) => (depth ? { kind: 'link', child: branch(depth - 1) } : {});
const prototypeField = JSON.parse('{"properties":{"__proto__":{"type":"string"}},"additionalProperties":false}');

describe('a schema', () => {
  test.each([
    ['a price in cents', { multipleOf: 0.01 }, 19.99],
    ['30,000 different rows', { uniqueItems: true }, rows(30_000)],
    ['a deep tree of alternatives', tree, branch(60)],
    ['a data URL', { format: 'uri' }, `data:image/png;base64,${photograph}`],
    ['a long base64 text', { format: 'byte' }, photograph],
    ['a URL in another script', { format: 'url' }, 'https://пример.example/путь'],
    ['a field named __proto__', prototypeField, JSON.parse('{"__proto__":"a"}')],
    ['anything under an old id', { id: 'order' }, 1],
  ])('accepts %s', (_, schema, value) => {
    expect(problemsOf(schema, value)).toEqual([]);
  });

  test.each([
    [{ multipleOf: 0.01 }, 19.995, 'the value must be a multiple of 0.01'],
    [
      { uniqueItems: true },
      [
        { a: 1, b: [2] },
        { b: [2], a: 1 },
      ],
      'the value must not have the same item twice',
    ],
    [{ format: 'url' }, 'example.com', 'the value must match format "url"'],
    [prototypeField, JSON.parse('{"__proto__":1}'), '__proto__ must be string, not number'],
    [
      { type: 'object', properties: { next: { $ref: '#' } } },
      { next: { next: 1 } },
      'next.next must be object, not number',
    ],
    [{ minProperties: 2 }, {}, 'the value must have at least 2 fields'],
    [
      { properties: { Retry: {}, Result: {} }, additionalProperties: false, maxProperties: 1 },
      { Retry: true, Result: 1 },
      'the value must have at most 1 of the fields Retry, Result',
    ],
  ])('%j refuses %j', (schema, value, problem) => {
    expect(problemsOf(schema, value)).toEqual([problem]);
  });

  test('gives a default to a field that is named like an inherited one', () => {
    const schema = { required: ['constructor'], properties: { constructor: { type: 'string', default: 'none' } } };
    expect(conform(schema, {})).toEqual({ value: { constructor: 'none' }, problems: [] });
  });

  test('names the first problem of a table that is wrong in every row', () => {
    expect(problemsOf({ items: { required: ['price'] } }, rows(50_000))).toEqual(['[0].price is required']);
  });

  test('whose references double at each level is given up', () => {
    const twice = (level) => ({
      allOf: [0, 1].map(() => ({ $ref: `#/$defs/${level - 1}` })),
      enum: ['a', ...Array(100).keys()],
    });
    const $defs = Object.fromEntries(Array.from({ length: 50 }, (_, level) => [level, level ? twice(level) : {}]));
    expect(problemsOf({ $defs, $ref: '#/$defs/49' }, 'a')).toEqual([expect.stringContaining('would take longer')]);
  });

  test('can neither reach nor clash with the $id of another', () => {
    const $id = 'https://schemas.example/amount';
    expect([problemsOf({ $id, type: 'string' }, 'a'), problemsOf({ $id, type: 'number' }, 1)]).toEqual([[], []]);
    expect(schemaMistake({ items: { $ref: $id } }).message).toContain("can't resolve reference");
  });

  test.each([
    ['^(?!admin)\\w+$', 'uses a lookahead'],
    ['^(a)\\1$', 'uses a backreference'],
    ['^.{1,2000}$', 'a count may be at most 1000'],
  ])('with the pattern %s is refused at that pattern', (pattern, reason) => {
    const lines = ['Workflow: A', 'Steps: []', 'Triggers:', '  - New: Ask', '    Schema:', '      properties:'];
    const { diagnostics } = check([...lines, `        user: { pattern: '${pattern}' }`].join('\n'));
    expect(diagnostics).toMatchObject([{ code: 'invalid_schema', line: 7, message: expect.stringContaining(reason) }]);
  });
});

test.each([
  [{ type: 'number', minimum: 0, exclusiveMinimum: true }, { type: 'number', minimum: 0 }, '{"exclusiveMinimum":true}'],
  [{ type: 'string', required: true }, { type: 'string' }, '{"required":true}'],
  [{ nullable: true }, {}, '{"nullable":true}'],
  [{ $ref: 'other.json' }, {}, '{"$ref":"other.json"}'],
])("an MCP server's rule %j moves to the description", (field, kept, moved) => {
  expect(checkableSchema({ required: ['field'], properties: { field } })).toEqual({
    type: 'object',
    required: ['field'],
    properties: { field: { ...kept, description: `It must also satisfy ${moved}` } },
  });
});
