import { isObject, type Json, own } from '../../../../plan/json.ts';

/** The value of a placeholder such as `customer.name` or `lines[0].price`. A key that holds dots wins over a path. */
export function lookUp(data: Json | undefined, path: string): Json | undefined {
  if (isObject(data) && Object.hasOwn(data, path)) return data[path];
  return path
    .split(/[.[\]]/)
    .filter(Boolean)
    .reduce<Json | undefined>(
      (value, key) => (Array.isArray(value) ? value[Number(key)] : isObject(value) ? own(value, key) : undefined),
      data,
    );
}

/** A list of plain values reads as a list; anything else nested as JSON. */
export function shown(value: Json): string {
  if (typeof value !== 'object') return String(value);
  return Array.isArray(value) && value.every((item) => typeof item !== 'object')
    ? value.join(', ')
    : JSON.stringify(value);
}
