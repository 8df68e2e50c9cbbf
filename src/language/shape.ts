import type { Segment } from '../plan/expression.ts';
import { isObject, type Json, type JsonObject, own } from '../plan/json.ts';

/** What is known of a value before the run, as a JSON Schema; undefined if nothing is. */
export type Shape = JsonObject | undefined;

export type Walk =
  /** `optional`: the schema allows a value in which the path leads nowhere. */
  | { found: true; shape: Shape; optional: boolean }
  /** `path[at]` cannot exist. `fields` are those that do, in a value that has one of `types`. */
  | { found: false; at: number; fields: string[]; types: string[] };

const mostAlternatives = 16;

const typeNames: Record<string, string> = {
  string: 'text',
  number: 'a number',
  integer: 'a whole number',
  boolean: 'true or false',
  array: 'a list',
  object: 'a map',
  null: 'null',
};

/** Such as `text or a list`. */
export function describeTypes(types: readonly string[]): string {
  return types.map((type) => own(typeNames, type) ?? type).join(' or ');
}

export function typeOfValue(value: Json): string {
  if (value === null) return 'null';
  if (Number.isInteger(value)) return 'integer';
  return Array.isArray(value) ? 'array' : typeof value;
}

export function asShape(schema: unknown): Shape {
  return isObject(schema) ? schema : undefined;
}

/** A map with these fields and no others. All are present, except the `optional` ones. */
export function mapShape(fields: Iterable<readonly [string, Shape]>, optional: readonly string[] = []): JsonObject {
  const properties = Object.fromEntries(Array.from(fields, ([name, shape]) => [name, shape ?? {}]));
  return { type: 'object', properties, required: Object.keys(properties).filter((name) => !optional.includes(name)) };
}

export function listShape(item: Shape): JsonObject {
  return { type: 'array', items: item ?? {} };
}

/** A value that has any one of these shapes. */
export function eitherShape(shapes: readonly Shape[]): Shape {
  const all = [...new Set(shapes.flatMap((shape) => alternativesOf(shape) ?? [shape]))];
  if (all.length > mostAlternatives) return undefined;
  return all.length > 1 ? { anyOf: all.map((shape) => shape ?? {}) } : all[0];
}

export function alternativesOf(shape: Shape): Shape[] | undefined {
  const alternatives = shape?.anyOf ?? shape?.oneOf;
  return Array.isArray(alternatives) && !shape?.properties ? alternatives.map(asShape) : undefined;
}

/** The JSON types that a value may have; undefined if it may have any. */
export function typesOf(shape: Shape): string[] | undefined {
  if (!shape) return undefined;
  if (shape.type) return [shape.type, ...(shape.nullable === true ? ['null'] : [])].flat().map(String);
  if (shape.const !== undefined) return [typeOfValue(shape.const)];
  if (Array.isArray(shape.enum)) return [...new Set(shape.enum.map(typeOfValue))];
  const alternatives = alternativesOf(shape)?.map(typesOf);
  return alternatives?.every((types) => types !== undefined) ? [...new Set(alternatives.flat())] : undefined;
}

/** False only if no value of `shape` has one of `types`. */
export function mayBe(shape: Shape, types: readonly string[]): boolean {
  const widen = (type: string): string => (type === 'integer' ? 'number' : type);
  return typesOf(shape)?.some((type) => types.map(widen).includes(widen(type))) ?? true;
}

export function requiredOf(shape: Shape): string[] {
  return Array.isArray(shape?.required) ? shape.required.map(String) : [];
}

/** Follows a path through a schema. One that lists `properties` has no others, unless it says that it has. */
export function walkShape(shape: Shape, path: readonly Segment[], at = 0): Walk {
  const segment = path[at];
  if (!shape || segment === undefined) return { found: true, shape, optional: false };
  const alternatives = alternativesOf(shape);
  if (alternatives?.length) return walkAlternatives(alternatives.map((one) => walkShape(one, path, at)));

  const types = typesOf(shape) ?? [];
  const properties = asShape(shape.properties) ?? {};
  const missing = (): Walk => ({ found: false, at, fields: Object.keys(properties), types });
  if (!mayBe(shape, [typeof segment === 'string' ? 'object' : 'array'])) return missing();
  let optional = types.includes('null');
  let next = shape.prefixItems ? undefined : asShape(shape.items);
  if (typeof segment === 'string') {
    const listed = own(properties, segment);
    const required = Array.isArray(shape.required) && shape.required.includes(segment);
    if (listed === undefined && !required && isClosed(shape)) return missing();
    next = asShape(listed ?? (shape.patternProperties ? undefined : shape.additionalProperties));
    optional ||= listed !== undefined && !required;
  }
  const rest = walkShape(next, path, at + 1);
  if (!rest.found) return rest;
  const reached = typeof segment === 'object' ? listShape(rest.shape) : rest.shape;
  return { found: true, shape: reached, optional: optional || rest.optional };
}

/** Whether `properties` lists every field that a value has. */
export function isClosed(shape: JsonObject): boolean {
  const widening = ['additionalProperties', 'patternProperties', 'allOf', 'anyOf', 'oneOf', '$ref', 'if'];
  if (widening.some((keyword) => shape[keyword])) return false;
  return shape.additionalProperties === false || Object.keys(asShape(shape.properties) ?? {}).length > 0;
}

function walkAlternatives(walks: Walk[]): Walk {
  const found = walks.filter((walk) => walk.found);
  if (found.length) {
    const listedInSome = found.length < walks.length && found.some((walk) => walk.shape);
    const optional = listedInSome || found.some((walk) => walk.optional);
    return { found: true, shape: eitherShape(found.map((walk) => walk.shape)), optional };
  }
  const missed = walks.filter((walk) => !walk.found);
  const at = Math.max(...missed.map((walk) => walk.at));
  const furthest = missed.filter((walk) => walk.at === at);
  const all = (key: 'fields' | 'types'): string[] => [...new Set(furthest.flatMap((walk) => walk[key]))];
  return { found: false, at, fields: all('fields'), types: all('types') };
}
