import { parseDuration } from '../plan/duration.ts';
import { asText, deepEqual, type JsonObject, own } from '../plan/json.ts';
import { closest, suggest } from '../plan/suggest.ts';
import type { Diagnostics } from './diagnostics.ts';
import { alternativesOf, asShape, describeTypes, isClosed, mayBe, requiredOf, typeOfValue, typesOf } from './shape.ts';
import type { YamlNode } from './yaml-node.ts';

export interface SchemaCheck {
  diagnostics: Diagnostics;
  /** What messages call the value, such as `ModelCall` or `with`. */
  label: string;
  /** True for a value that is not to be checked here, such as a template, which is known only in the run. */
  skip?: (node: YamlNode, schema: JsonObject) => boolean;
  /** Refuses keys that `properties` does not list, even with no `additionalProperties: false`. */
  closed?: boolean;
  /** Keys of the top map that are not reported, whether missing or unknown. */
  except?: readonly string[];
}

/**
 * Reports each place where a YAML value breaks a JSON Schema. It compiles nothing, so it is quick, and knows types,
 * keys, enums, bounds, alternatives and `format: duration`. It passes over `$ref`, `pattern` and conditions.
 */
export function checkSchema(node: YamlNode, anySchema: object, check: SchemaCheck): void {
  const schema = asShape(anySchema);
  if (!schema || check.skip?.(node, schema)) return;
  const { value } = node;
  const invalid = (rule: string, fix?: string): void =>
    check.diagnostics.error(node, 'invalid_value', `${check.label} must ${rule}.`, fix);

  const allowed = schema.const === undefined ? schema.enum : [schema.const];
  if (Array.isArray(allowed)) {
    const fix = (): string | undefined => suggest(asText(value), allowed.map(asText));
    if (!allowed.some((one) => deepEqual(one, value))) invalid(`not be ${asText(value).slice(0, 60)}`, fix());
  } else if (schema.format === 'duration' && schema.type === 'string') {
    if (!parseDuration(node.text ?? '')) invalid('be a duration above zero', 'Write it as 30s, 5m, 2h or PT5M.');
  } else if (!hasType(node, schema)) reportType(node, typesOf(schema) ?? [], check);
  else if (alternativesOf(schema)) checkAlternatives(node, schema, check);
  else if (node.map) checkKeys(node, schema, check);
  else {
    const broken = brokenBound(node, schema);
    if (broken) invalid(broken);
    const items = schema.prefixItems ? undefined : asShape(schema.items);
    const label = `An entry of ${check.label}`;
    if (items) for (const item of node.items) checkSchema(item, items, { ...check, label, except: [] });
  }
}

function hasType({ value }: YamlNode, schema: JsonObject | undefined): boolean {
  const type = typeOfValue(value);
  return type === 'number' ? (typesOf(schema)?.includes(type) ?? true) : mayBe(schema, [type]);
}

function reportType(node: YamlNode, types: string[], { diagnostics, label }: SchemaCheck): void {
  const { value } = node;
  const actual =
    value === null ? 'empty' : node.text === undefined && node.raw ? node.raw : describeTypes([typeOfValue(value)]);
  let fix: string | undefined;
  if (value !== null && typeof value !== 'object') {
    if (types.includes('string')) fix = `Write "${node.raw}".`;
    else if (types.includes('array')) fix = `Write [${asText(value).slice(0, 60)}].`;
  } else if (node.map && types.includes('array')) fix = 'Start each entry with "- ".';
  diagnostics.error(node, 'wrong_type', `${label} must be ${describeTypes(types)}, but it is ${actual}.`, fix);
}

/** Where several alternatives have the value's type, only the run can tell which is meant. */
function checkAlternatives(node: YamlNode, schema: JsonObject, check: SchemaCheck): void {
  const [only, another] = alternativesOf(schema)?.filter((one) => hasType(node, one)) ?? [];
  if (only && !another) checkSchema(node, only, check);
}

function checkKeys(node: YamlNode, schema: JsonObject, check: SchemaCheck): void {
  const { diagnostics, label, except = [] } = check;
  const properties = asShape(schema.properties) ?? {};
  const closed = isClosed(schema) && (check.closed || schema.additionalProperties === false);
  const unused = Object.keys(properties).filter((key) => !node.get(key) && !except.includes(key));
  const misspelt = new Set<string | undefined>();
  for (const [key, member] of node.entries) {
    const listed = own(properties, key);
    if (listed === undefined && closed && !requiredOf(schema).includes(key)) {
      if (except.includes(key)) continue;
      misspelt.add(closest(key, unused));
      diagnostics.error(
        member.key,
        'unknown_key',
        `${label} has no key ${key}.`,
        suggest(key, unused, 'It also takes'),
      );
    } else {
      const inner = asShape(listed ?? (schema.patternProperties ? undefined : schema.additionalProperties));
      if (inner) checkSchema(member, inner, { ...check, label: key, except: [] });
    }
  }
  for (const key of requiredOf(schema)) {
    const property = asShape(own(properties, key));
    if (node.get(key) || misspelt.has(key) || except.includes(key) || property?.default !== undefined) continue;
    const about = typeof property?.description === 'string' ? ` ${property.description}` : '';
    diagnostics.error(node.key, 'missing_key', `${label} needs ${key}.`, `Add ${key}.${about}`);
  }
}

function brokenBound({ value, number, text, items }: YamlNode, schema: JsonObject): string | undefined {
  const count = Array.isArray(value) ? items.length : undefined;
  const length = text === undefined ? undefined : [...text].length;
  const entries = (bound: number): string => `${bound} ${bound === 1 ? 'entry' : 'entries'}`;
  const bounds: [string, number | undefined, (actual: number, bound: number) => string | false][] = [
    ['minimum', number, (actual, bound) => actual < bound && `be at least ${bound}`],
    ['maximum', number, (actual, bound) => actual > bound && `be at most ${bound}`],
    ['exclusiveMinimum', number, (actual, bound) => actual <= bound && `be above ${bound}`],
    ['exclusiveMaximum', number, (actual, bound) => actual >= bound && `be below ${bound}`],
    ['minItems', count, (actual, bound) => actual < bound && `have at least ${entries(bound)}`],
    ['maxItems', count, (actual, bound) => actual > bound && `have at most ${entries(bound)}`],
    [
      'minLength',
      length,
      (actual, bound) => actual < bound && (bound > 1 ? `have at least ${bound} characters` : 'not be empty'),
    ],
    ['maxLength', length, (actual, bound) => actual > bound && `have at most ${bound} characters`],
  ];
  for (const [keyword, actual, breaks] of bounds) {
    const bound = schema[keyword];
    const broken = actual !== undefined && typeof bound === 'number' && breaks(actual, bound);
    if (broken) return broken;
  }
  return undefined;
}
