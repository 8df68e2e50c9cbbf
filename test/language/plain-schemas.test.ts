import fc from 'fast-check';
import { expect, test } from 'vitest';
import { schemaMistake } from '../../src/plan/schema.ts';
import { compileSchema } from '../../src/plan/schema-compiler.ts';

const { schema } = fc.letrec((tie) => {
  const inner = fc.oneof({ maxDepth: 3 }, fc.boolean(), tie('schema'));
  const name = fc.constantFrom('a', '$id', '$ref', '__proto__', 'constructor', 'prefixItems', '(?=a)');
  const data = fc.oneof(name, fc.constantFrom(null, 1, { $id: '#' }, [{ $ref: 'nowhere' }]));
  const keywords = {
    type: fc.constantFrom('string', 'object', 'array', ['string', 'null']),
    enum: fc.array(data, { maxLength: 2 }),
    const: data,
    default: data,
    examples: fc.array(data, { maxLength: 2 }),
    format: fc.constantFrom('date', 'file', 'unknown', 'constructor'),
    pattern: fc.constantFrom('^a', '(?=a)', '('),
    required: fc.uniqueArray(name, { maxLength: 2 }),
    properties: fc.dictionary(name, inner, { maxKeys: 2 }),
    patternProperties: fc.dictionary(name, inner, { maxKeys: 2 }),
    additionalProperties: inner,
    items: fc.oneof(inner, fc.array(inner, { maxLength: 2 })),
    anyOf: fc.array(inner, { maxLength: 2 }),
    uniqueItems: fc.boolean(),
    nullable: fc.boolean(),
    $ref: fc.constantFrom('#/properties/a', 'nowhere'),
  };
  const entry = fc.oneof(...Object.entries(keywords).map(([key, value]) => fc.tuple(fc.constant(key), value)));
  return { schema: fc.array(entry, { maxLength: 3 }).map(Object.fromEntries) };
});

test('a schema that the checker passes compiles in the run', () => {
  const compiles = (one) => {
    if (!schemaMistake(one)) expect(compileSchema(JSON.stringify(one), true)).toBeTypeOf('function');
  };
  fc.assert(fc.property(schema, compiles), { seed: 1, numRuns: 500 * Number(process.env.PROPERTY_RUNS ?? 1) });
});
