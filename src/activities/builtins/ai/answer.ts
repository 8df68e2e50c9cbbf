import { FailureError } from '../../../plan/failure.ts';
import { isObject, type Json, type JsonObject, own } from '../../../plan/json.ts';

export const absenceRule = 'Give null for a field that the document does not supply. Never guess or invent a value.';

/** The author's schema with null allowed for every field, so that a model can say "absent" instead of inventing. */
export function withNulls(schema: JsonObject): JsonObject {
  return { type: 'object', ...loosen(schema) };
}

function loosen(schema: JsonObject): JsonObject {
  const result = { ...schema };
  const each = (map: JsonObject, change: (schema: JsonObject) => JsonObject): JsonObject =>
    Object.fromEntries(Object.entries(map).map(([key, value]) => [key, isObject(value) ? change(value) : value]));
  if (isObject(schema.properties)) result.properties = each(schema.properties, (field) => orNull(loosen(field)));
  if (isObject(schema.items)) result.items = loosen(schema.items);
  if (isObject(schema.$defs)) result.$defs = each(schema.$defs, loosen);
  if (isObject(schema.definitions)) result.definitions = each(schema.definitions, loosen);
  return result;
}

function orNull(schema: JsonObject): JsonObject {
  if (allowsNull(schema)) return schema;
  const { description, default: _default, ...rest } = schema;
  return { anyOf: [rest, { type: 'null' }], ...(description !== undefined && { description }) };
}

function allowsNull(schema: JsonObject): boolean {
  if (Array.isArray(schema.enum)) return schema.enum.includes(null);
  const choices = schema.anyOf ?? schema.oneOf;
  if (Array.isArray(choices)) return choices.some((choice) => isObject(choice) && allowsNull(choice));
  return schema.nullable === true || [schema.type].flat().includes('null');
}

/** The model's answer with absent optional fields set to their default or null. An absent required field fails. */
export function completeAnswer(root: JsonObject, answer: JsonObject): JsonObject {
  const missing: string[] = [];
  const complete = (written: Json | undefined, value: Json, path: string[]): Json => {
    const schema = resolved(root, written);
    if (Array.isArray(value)) return value.map((item, index) => complete(schema.items, item, [...path, `${index}`]));
    if (!isObject(value) || !isObject(schema.properties)) return value;
    const required = Array.isArray(schema.required) ? schema.required : [];
    const fields = Object.entries(schema.properties).map(([key, property]) => {
      const field = resolved(root, property);
      const reported = own(value, key);
      const given = (isHollow(reported) && !required.includes(key) ? null : reported) ?? field.default ?? null;
      if (given === null && required.includes(key) && !allowsNull(field)) missing.push([...path, key].join('.'));
      return [key, complete(field, given, [...path, key])];
    });
    return { ...value, ...Object.fromEntries(fields) };
  };
  const completed = complete(root, answer, []) as JsonObject;
  if (!missing.length) return completed;
  const listed = missing.slice(0, 10).join(', ') + (missing.length > 10 ? ` and ${missing.length - 10} more` : '');
  throw new FailureError('missing_required', `The model found no value for what the schema requires: ${listed}.`);
}

/** Models often report an absent object as one whose fields are all null. */
function isHollow(value: Json | undefined): boolean {
  return isObject(value) && Object.values(value).every((field) => field === null);
}

function resolved(root: JsonObject, schema: Json | undefined): JsonObject {
  if (!isObject(schema)) return {};
  if (typeof schema.$ref !== 'string' || !schema.$ref.startsWith('#')) return schema;
  const keys = schema.$ref.split('/').slice(1);
  const target = keys.reduce<Json | undefined>((part, key) => (isObject(part) ? own(part, key) : undefined), root);
  return { ...(isObject(target) && target), ...schema };
}
