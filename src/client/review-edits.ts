import { keysOf } from '../plan/field-path.ts';
import { isObject, type Json, own } from '../plan/json.ts';
import type { Review, ReviewField } from '../plan/review.ts';

const types = { string: 'string', number: 'number', integer: 'number', boolean: 'boolean' } as const;

/** Undefined if any single value will do. */
export type EditType = (typeof types)[keyof typeof types] | undefined;

/**
 * What a reviewer's text is read as. An edit keeps its field's type. A null has none, so it takes the schema's, or else
 * the one that the same field has in the other items of its list.
 */
export function editType({ value, pointer }: ReviewField, { data, schema }: Review): EditType {
  if (value !== null) return own(types, typeof value);
  const keys = keysOf(pointer);
  const declared = keys.reduce<Json | undefined>((at, key) => {
    if (!isObject(at)) return undefined;
    return isObject(at.properties) ? own(at.properties, key) : at.items;
  }, schema);
  const name = isObject(declared) ? [declared.type].flat().find((each) => each !== 'null') : undefined;
  return name === undefined ? columnType(data, keys) : own(types, String(name));
}

function columnType(data: Json, keys: string[]): EditType {
  const column = keys.reduce<Json[]>(
    (values, key) => values.flatMap((at) => (Array.isArray(at) ? at : isObject(at) ? [own(at, key) ?? null] : [])),
    [data],
  );
  const [only, another] = new Set(column.filter((value) => value !== null).map((value) => typeof value));
  return only && !another ? own(types, only) : undefined;
}
