import { isObject, type Json, type JsonObject } from './json.ts';

const schemaMaps = ['properties', 'patternProperties', '$defs', 'definitions', 'dependentSchemas'];
const schemaHolders = [
  ...['items', 'prefixItems', 'additionalItems', 'contains', 'additionalProperties', 'propertyNames'],
  ...['allOf', 'anyOf', 'oneOf', 'not', 'if', 'then', 'else'],
];

/** The keywords whose values hold schemas. */
export const nestingKeywords = [...schemaMaps, ...schemaHolders];

/** A schema with each schema directly inside it changed. `keys` lead from it to that part. */
export function mapSubschemas(
  schema: JsonObject,
  change: (part: JsonObject, ...keys: string[]) => JsonObject,
): JsonObject {
  const visit = (part: Json, ...keys: string[]): Json => (isObject(part) ? change(part, ...keys) : part);
  const changed = Object.entries(schema).map(([key, part]): [string, Json] => {
    if (schemaMaps.includes(key) && isObject(part)) {
      return [key, Object.fromEntries(Object.entries(part).map(([name, one]) => [name, visit(one, key, name)]))];
    }
    if (!schemaHolders.includes(key)) return [key, part];
    return [key, Array.isArray(part) ? part.map((one, index) => visit(one, key, String(index))) : visit(part, key)];
  });
  return Object.fromEntries(changed);
}

/** Rebuilds a schema from its leaves up. */
export function mapSchema(schema: JsonObject, change: (node: JsonObject) => JsonObject): JsonObject {
  return change(mapSubschemas(schema, (part) => mapSchema(part, change)));
}
