import { _, Ajv, type FuncKeywordDefinition, type KeywordCxt, type Options, type ValidateFunction } from 'ajv';
import { Ajv2020 } from 'ajv/dist/2020.js';
import { fullFormats } from 'ajv-formats/dist/formats.js';
import { breadthOf, spend } from './effort.ts';
import { isObject, type Json, type JsonObject, own } from './json.ts';
import { matcherOf } from './pattern.ts';
import { mapSchema } from './subschemas.ts';

/** In characters of JSON. Compiling takes time that no meter sees. */
const largestSchema = 250_000;

const regExp = Object.assign((pattern: string) => ({ test: matcherOf(pattern), toString: (): string => pattern }), {
  code: 'matcherOf',
});

const options: Options = {
  strict: false,
  useDefaults: true,
  ownProperties: true,
  verbose: true,
  logger: false,
  validateSchema: false,
  inlineRefs: false,
  code: { regExp, optimize: false },
  formats: {
    ...fullFormats,
    file: true,
    // The library's own take quadratic time, or overflow the stack on the data URL of a photograph.
    uri: /^[a-z][a-z\d+.-]*:\S*$/i,
    url: /^(https?|ftp):\/\/[^\s/?#]\S*$/i,
    byte: (text: string): boolean => text.length % 4 === 0 && /^[A-Za-z\d+/]*={0,2}$/.test(text),
  },
};

const replacements: (FuncKeywordDefinition & { keyword: string })[] = [
  {
    // The library compares every pair of items.
    keyword: 'uniqueItems',
    type: 'array',
    schemaType: 'boolean',
    errors: false,
    error: { message: 'must not have the same item twice' },
    validate: (unique: boolean, items: Json[]) => !unique || new Set(items.map(canonical)).size === items.length,
  },
  {
    // In binary, 19.99 is no exact multiple of 0.01.
    keyword: 'multipleOf',
    type: 'number',
    schemaType: 'number',
    errors: false,
    error: { message: ({ schema }) => `must be a multiple of ${schema}` },
    validate(step: number, value: number) {
      const times = value / step;
      return Math.abs(times - Math.round(times)) <= 2 * Number.EPSILON * Math.abs(times);
    },
  },
  {
    // The library takes a field such as `constructor` as present, since every object inherits one.
    keyword: 'inheritedDefaults',
    type: 'object',
    schemaType: 'array',
    before: 'maxProperties',
    validate(defaults: [string, string][], object: JsonObject) {
      for (const [name, text] of defaults.filter(([name]) => !Object.hasOwn(object, name))) {
        const field = { value: JSON.parse(text) as Json, enumerable: true, writable: true, configurable: true };
        Object.defineProperty(object, name, field);
      }
      return true;
    },
  },
];

/** The effort for each character, item or key of the value, for the keywords that go through them. */
const rates: Record<string, number> = {
  ...{ minLength: 1 / 256, maxLength: 1 / 256, format: 1 / 64, items: 1 / 32, additionalItems: 1 / 32 },
  ...{ contains: 1 / 8, minProperties: 1 / 8, maxProperties: 1 / 8, additionalProperties: 1 / 8 },
  ...{ patternProperties: 1 / 8, propertyNames: 1 / 8, unevaluatedProperties: 1 / 8 },
};

/** Their rules are all in the meta-schema, unlike those of `$ref`, `nullable` or the keys of `patternProperties`. */
const plainKeywords = new Set([
  ...['type', 'title', 'description', 'default', 'examples', 'enum', 'const', 'format', 'pattern', 'anyOf', 'oneOf'],
  ...['properties', 'required', 'additionalProperties', 'items', 'minItems', 'maxItems', 'uniqueItems'],
  ...['minimum', 'maximum', 'exclusiveMinimum', 'exclusiveMaximum', 'minLength', 'maxLength'],
]);

const metaCheckers = new Map<typeof Ajv, Ajv>();

function dialectOf(schema: object, text: string): typeof Ajv {
  const declared = '$schema' in schema ? String(schema.$schema) : '';
  const modern = declared
    ? !declared.includes('draft-0')
    : /"(prefixItems|unevaluated\w+|dependentRequired)"/.test(text);
  return modern ? Ajv2020 : Ajv;
}

/** The first way in which `schema` breaks the rules of JSON Schema itself. */
export function metaErrorOf(schema: object): NonNullable<Ajv['errors']>[number] | undefined {
  const Dialect = dialectOf(schema, JSON.stringify(schema));
  const checker = metaCheckers.get(Dialect) ?? new Dialect({ ...options, useDefaults: false, formats: {} });
  metaCheckers.set(Dialect, checker);
  return checker.validateSchema({ ...schema, $schema: undefined }) ? undefined : checker.errors?.[0];
}

/** Whether a schema with no meta error and no bad pattern is sure to compile, which takes ten times as long to try. */
export function isPlainSchema(schema: JsonObject): boolean {
  const text = JSON.stringify(schema);
  let plain = text.length <= largestSchema && dialectOf(schema, text) === Ajv;
  mapSchema(schema, (node) => {
    plain &&= Object.keys(node).every((keyword) => plainKeywords.has(keyword));
    return node;
  });
  return plain;
}

/** Each schema has a compiler of its own, so its `$id`s and `$ref`s can meet no other's. The validator spends effort. */
export function compileSchema(text: string, allErrors: boolean): ValidateFunction {
  if (text.length > largestSchema) throw new Error(`it is longer than ${largestSchema} characters`);
  const schema = JSON.parse(text) as JsonObject;
  const compiler = new (dialectOf(schema, text))({ ...options, allErrors, meta: false });
  compiler.removeKeyword('id');
  for (const keyword of replacements) compiler.removeKeyword(keyword.keyword).addKeyword(keyword);
  for (const rule of Object.values(compiler.RULES.all)) {
    if (typeof rule !== 'object' || !('code' in rule.definition) || !rule.definition.code) continue;
    const { code } = rule.definition;
    rule.definition.code = (context, ruleType): void => {
      charge(context);
      code(context, ruleType);
    };
  }
  // `$async` would make the validator answer with a promise, which reads as a pass.
  return compiler.compile({ ...mapSchema(schema, withPlainKeys), $async: false });
}

/** `errors` is the generated function's own count. */
function charge({ gen, keyword, schema, data }: KeywordCxt): void {
  const fixed = (1 + (typeof schema === 'object' ? breadthOf(schema) : 0)) / 128;
  const pay = gen.scopeValue('func', { ref: payForKeyword });
  gen.code(_`${pay}(${fixed}, ${own(rates, keyword) ?? 0}, ${data}, errors)`);
}

/** The errors so far count too, since the library copies their list at each `$ref` that fails. */
function payForKeyword(fixed: number, rate: number, value: Json, errors: number): void {
  spend(fixed + (rate && rate * breadthOf(value)) + Math.min(errors, 1) / 4 + errors / 256);
}

/** Spells out the fields that are named like a member of every object, which the library would pass over. */
function withPlainKeys(node: JsonObject): JsonObject {
  const fields = Object.entries(isObject(node.properties) ? node.properties : {}).filter(([name]) => name in {});
  if (fields.length === 0) return node;
  const inheritedDefaults = fields.flatMap(([name, field]) =>
    isObject(field) && field.default !== undefined ? [[name, JSON.stringify(field.default)]] : [],
  );
  const hidden = fields.find(([name]) => name === '__proto__')?.[1];
  if (hidden === undefined) return { ...node, inheritedDefaults };
  const patternProperties = { ...(isObject(node.patternProperties) && node.patternProperties), '^__proto__$': hidden };
  return { ...node, inheritedDefaults, patternProperties };
}

/** A text that equal values share, whatever the order of their keys. */
function canonical(value: Json): string {
  spend(1 / 2);
  if (Array.isArray(value)) return `[${value.map(canonical).join()}]`;
  if (!isObject(value)) return JSON.stringify(value);
  const keys = Object.keys(value).sort();
  return `{${keys.map((key) => JSON.stringify(key) + canonical(value[key] ?? null)).join()}}`;
}
