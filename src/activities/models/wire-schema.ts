import { isObject, type Json, type JsonObject } from '../../plan/json.ts';

const schemaMaps = ['properties', 'patternProperties', '$defs', 'definitions', 'dependentSchemas'];
const schemaHolders = [
  ...['items', 'prefixItems', 'additionalItems', 'contains', 'additionalProperties', 'propertyNames'],
  ...['anyOf', 'oneOf', 'allOf', 'not', 'if', 'then', 'else'],
];
const refusedAtRoot = ['anyOf', 'oneOf', 'allOf', 'not', 'enum'];

/** A user's schema in the form that every provider takes: an object at the root. */
export interface WireSchema {
  schema: JsonObject;
  /** The value travels as `{ value }`. */
  wrapped: boolean;
}

/** Rebuilds a schema from its leaves up. */
export function mapSchema(schema: JsonObject, change: (node: JsonObject) => JsonObject): JsonObject {
  const visit = (value: Json): Json => {
    if (Array.isArray(value)) return value.map(visit);
    return isObject(value) ? mapSchema(value, change) : value;
  };
  const members = Object.entries(schema).map(([keyword, value]): [string, Json] => {
    if (schemaHolders.includes(keyword)) return [keyword, visit(value)];
    if (!schemaMaps.includes(keyword) || !isObject(value)) return [keyword, value];
    return [keyword, Object.fromEntries(Object.entries(value).map(([name, member]) => [name, visit(member)]))];
  });
  return change(Object.fromEntries(members));
}

export function hasType(node: JsonObject, type: string): boolean {
  return [node.type].flat().includes(type);
}

export function wireSchema({ $schema, $id, ...written }: JsonObject): WireSchema {
  const schema = mapSchema(written, ({ const: only, ...node }) => ({
    // OpenAI and Google refuse a list that says nothing of its items, and Google does not know `const`.
    ...(hasType(node, 'array') && { items: {} }),
    ...node,
    ...(only !== undefined && { enum: [only] }),
  }));
  if (schema.type !== 'object' && (schema.type !== undefined || !schema.properties)) {
    return { schema: wrap(schema), wrapped: true };
  }
  const rules = Object.entries(schema).filter(([keyword]) => refusedAtRoot.includes(keyword));
  const root = Object.fromEntries(Object.entries(schema).filter(([keyword]) => !refusedAtRoot.includes(keyword)));
  if (rules.length > 0) {
    root.description =
      `${root.description ?? ''} It must also satisfy ${JSON.stringify(Object.fromEntries(rules))}`.trim();
  }
  return { schema: { type: 'object', ...root }, wrapped: false };
}

function wrap(schema: JsonObject): JsonObject {
  const { $defs, definitions, ...value } = mapSchema(schema, (node) =>
    typeof node.$ref === 'string'
      ? { ...node, $ref: node.$ref.replace(/^#(?=$|\/(?!\$defs\/|definitions\/))/, '#/properties/value') }
      : node,
  );
  return {
    type: 'object',
    properties: { value },
    required: ['value'],
    additionalProperties: false,
    ...($defs && { $defs }),
    ...(definitions && { definitions }),
  };
}

/** A model that ignored the wrapper gave the value itself. */
export function unwrap(value: Json): Json {
  return isObject(value) && value.value !== undefined && Object.keys(value).length === 1 ? value.value : value;
}
