import { isObject, type JsonObject } from '../../plan/json.ts';
import { mapSchema } from '../../plan/subschemas.ts';
import { hasType } from './wire-schema.ts';

const strictKeywords = new Set([
  ...['type', 'title', 'description', 'enum', 'anyOf', 'properties', 'required', 'additionalProperties'],
  ...['items', 'minItems', 'maxItems', 'minimum', 'maximum', 'exclusiveMinimum', 'exclusiveMaximum', 'multipleOf'],
]);
const mostNodes = 100;

/**
 * The schema as OpenAI's strict mode needs it, with every object closed. Undefined if that mode would refuse it, or
 * would have to force optional fields or empty a map.
 */
export function strictForm(schema: JsonObject): JsonObject | undefined {
  let fits = true;
  let nodes = 0;
  const closed = mapSchema(schema, (node) => {
    fits &&= ++nodes <= mostNodes && isStrict(node);
    return hasType(node, 'object') ? { ...node, additionalProperties: false } : node;
  });
  return fits ? closed : undefined;
}

function isStrict(node: JsonObject): boolean {
  const { type, anyOf, properties, required, additionalProperties, items } = node;
  if (!(type || anyOf) || !Object.keys(node).every((keyword) => strictKeywords.has(keyword))) return false;
  if (hasType(node, 'array') && !isObject(items)) return false;
  if (!hasType(node, 'object')) return properties === undefined;
  if (!isObject(properties) || !Array.isArray(required) || additionalProperties) return false;
  const fields = Object.entries(properties);
  return (
    fields.length === required.length && fields.every(([name, field]) => required.includes(name) && isObject(field))
  );
}
