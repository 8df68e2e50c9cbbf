import { isObject, type Json, type JsonObject } from '../../plan/json.ts';
import { mapSchema } from '../../plan/subschemas.ts';

const refusedAtRoot = ['anyOf', 'oneOf', 'allOf', 'not', 'enum'];

/** A user's schema in the form that every provider takes: an object at the root. */
export interface WireSchema {
  schema: JsonObject;
  /** The value travels as `{ value }`. */
  wrapped: boolean;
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
