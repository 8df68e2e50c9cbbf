import { isObject, type Json, type JsonObject, own } from '../plan/json.ts';
import type { ReviewField } from '../plan/review.ts';

const types = { string: 'string', number: 'number', integer: 'number', boolean: 'boolean' } as const;

/** Undefined if any single value will do. */
export type EditType = (typeof types)[keyof typeof types] | undefined;

export function keysOf(pointer: string): string[] {
  return pointer
    .split('/')
    .slice(1)
    .map((key) => key.replaceAll('~1', '/').replaceAll('~0', '~'));
}

/** What a reviewer's text is read as. An edit keeps its field's type; a null has none, so it takes the schema's. */
export function editType({ value, pointer }: ReviewField, schema: JsonObject | undefined): EditType {
  if (value !== null) return own(types, typeof value);
  const declared = keysOf(pointer).reduce<Json | undefined>((at, key) => {
    if (!isObject(at)) return undefined;
    return isObject(at.properties) ? own(at.properties, key) : at.items;
  }, schema);
  return isObject(declared) ? own(types, String([declared.type].flat().find((name) => name !== 'null'))) : undefined;
}
