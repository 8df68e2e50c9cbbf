import type { FromSchema } from 'json-schema-to-ts';
import type {
  combineBuiltin,
  mergeBuiltin,
  removeBuiltin,
  setBuiltin,
  splitBuiltin,
} from './builtins/reshape/definitions.ts';
import { breadthOf, spend } from './effort.ts';
import { FailureError } from './failure.ts';
import { isObject, type Json, type JsonObject } from './json.ts';
import { typeOf } from './schema.ts';

export function set({ input, fields }: FromSchema<typeof setBuiltin.input>): Json {
  spend(breadthOf(input));
  return { ...input, ...fields } as JsonObject;
}

export function remove({ input = {}, fields }: FromSchema<typeof removeBuiltin.input>): Json {
  return partition(input as JsonObject, fields).remaining;
}

export function combine({ sources, target, mode }: FromSchema<typeof combineBuiltin.input>): Json {
  const values = sources as Json[];
  if (mode === 'concat') for (const value of values) spend(Array.isArray(value) ? value.length / 8 : 0);
  const combined =
    mode === 'concat' ? values.filter((value) => value !== null).flat() : joined(objects(values), mode === 'deep');
  return target.split('.').reduceRight<Json>((inner, key) => ({ [key]: inner }), combined as Json);
}

export function split({ input, source, by, delimiter, limit, keys }: FromSchema<typeof splitBuiltin.input>): Json {
  const value = (input ?? source ?? null) as Json;
  if (keys ? !isObject(value) : typeof value !== 'string') {
    const needed = keys ? 'an object, since `keys` is set' : 'text, or an object with `keys` set';
    throw new FailureError('invalid_input', `transform.split: input must be ${needed}, not ${typeOf(value)}.`);
  }
  spend(breadthOf(value) / 32);
  return isObject(value) ? partition(value, keys ?? []) : String(value).split(by ?? delimiter ?? ',', limit);
}

export function merge({ input, inputs, preservePortNames, outputKey }: FromSchema<typeof mergeBuiltin.input>): Json {
  const named = { ...(input ?? inputs) } as JsonObject;
  const items = Object.values(named);
  const gathered = { items, count: items.length };
  if (preservePortNames) return { ...gathered, merged: named };
  return outputKey === undefined ? gathered : { ...gathered, merged: { [outputKey]: items } };
}

function partition(object: JsonObject, keys: string[]): { extracted: JsonObject; remaining: JsonObject } {
  const chosen = new Set(keys);
  spend(2 * breadthOf(object));
  const entries = Object.entries(object);
  return {
    extracted: Object.fromEntries(entries.filter(([key]) => chosen.has(key))),
    remaining: Object.fromEntries(entries.filter(([key]) => !chosen.has(key))),
  };
}

function objects(sources: Json[]): JsonObject[] {
  const wrong = sources.findIndex((source) => source !== null && !isObject(source));
  if (wrong < 0) return sources.filter(isObject);
  const problem = `sources[${wrong}] must be object, not ${typeOf(sources[wrong])}`;
  throw new FailureError('invalid_input', `transform.combine: ${problem}. Lists are joined by \`mode: concat\`.`);
}

function joined(sources: JsonObject[], deep: boolean): JsonObject {
  // For each key, the values that still count: the last one, or in a deep join the last unbroken run of objects.
  const runs = new Map<string, Json[]>();
  for (const source of sources) {
    spend(2 * breadthOf(source));
    for (const [key, value] of Object.entries(source)) {
      const run = runs.get(key);
      if (deep && run && isObject(run[0]) && isObject(value)) run.push(value);
      else runs.set(key, [value]);
    }
  }
  return Object.fromEntries(
    [...runs].map(([key, run]) => [key, run.length > 1 ? joined(run.filter(isObject), true) : (run[0] ?? null)]),
  );
}
