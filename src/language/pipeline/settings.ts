import type { Builtin } from '../../plan/builtins/definition.ts';
import { isTemplate } from '../../plan/is-template.ts';
import { type JsonObject, own } from '../../plan/json.ts';
import { closest } from '../../plan/suggest.ts';
import { checkSchema } from '../check-schema.ts';
import type { Diagnostics } from '../diagnostics.ts';
import { asShape, isClosed, requiredOf, type Shape } from '../shape.ts';
import { YamlNode } from '../yaml-node.ts';
import type { Site, Typed, WrittenStep } from './site.ts';
import { compileValue, sparse, type Usage } from './templates.ts';

/** The types that refuse a setting that they do not know. The others warn of it. */
const strictTypes = ['ai.parse-v2', 'control.human_review'];

/** Checks a step's `with`, and gives it without the keys that its type does not know. */
export function checkSettings(
  { type, node }: WrittenStep,
  definition: Pick<Builtin, 'input' | 'problems'>,
  { diagnostics }: Site,
): YamlNode {
  const written = node.get('with') ?? mapNode([], node);
  if (!written.map) return mapNode([], node);
  const schema = asShape(definition.input);
  const known = asShape(schema?.properties) ?? {};
  const code = type === 'transform.script' ? written.get('code') : undefined;
  if (code) diagnostics.error(code.key, 'outdated', 'code is outdated.', 'Write function: a function named script.');

  let settings = written;
  if (!strictTypes.includes(type)) {
    warnOfUnknownKeys(
      mapNode(
        written.entries.filter(([, one]) => one !== code),
        written,
      ),
      { label: type, schema },
      diagnostics,
    );
    settings = mapNode(
      written.entries.filter(([key]) => own(known, key)),
      written,
    );
  }
  const except = code ? ['function'] : [];
  checkSchema(settings, definition.input, { diagnostics, label: type, except, skip: ({ value }) => isTemplate(value) });
  for (const { path, message } of definition.problems?.(settings.map ?? {}) ?? []) {
    diagnostics.error(path.length ? settings.at(path) : settings.key, 'invalid_setting', message);
  }
  return settings;
}

/**
 * The expression of a step's settings. `fixed` ones take the place of those written and are never rendered. An optional
 * setting whose template gives null is left out, so that its default applies.
 */
export function compileSettings(
  settings: YamlNode,
  { schema, fixed = {}, ...usage }: Usage & { schema: object; fixed?: JsonObject },
  site: Site,
): { input: Typed['expression']; members: Map<string, Typed> } {
  const members = new Map<string, Typed>();
  for (const [key, member] of settings.entries) {
    if (own(fixed, key) === undefined) members.set(key, compileValue(member, site, usage, [key]));
  }
  for (const [key, value] of Object.entries(fixed)) members.set(key, { expression: { op: 'Literal', value } });
  const required = requiredOf(asShape(schema));
  const entries = Array.from(members, ([key, { expression }]): [string, Typed['expression']] => [key, expression]);
  return { input: sparse({ op: 'Map', entries }, (key) => !required.includes(key)), members };
}

/** Warns of each key, at any depth, that `schema` does not list. */
export function warnOfUnknownKeys(
  node: YamlNode,
  { label, schema, shallow }: { label: string; schema: Shape; shallow?: boolean },
  diagnostics: Diagnostics,
): void {
  if (!schema) return;
  const properties = asShape(schema.properties) ?? {};
  const inner = (member: YamlNode, name: string, shape: Shape): void => {
    // A nested map that refuses unknown keys has had them reported as errors.
    if (!shallow && shape?.additionalProperties !== false)
      warnOfUnknownKeys(member, { label: name, schema: shape }, diagnostics);
  };
  for (const item of node.items) inner(item, `An entry of ${label}`, asShape(schema.items));
  for (const [key, member] of node.entries) {
    const listed = own(properties, key);
    if (listed !== undefined || !isClosed(schema)) inner(member, key, asShape(listed ?? schema.additionalProperties));
    else {
      const meant = closest(key, Object.keys(properties));
      const message = `${label} has no key ${key}, so it is ignored.`;
      diagnostics.warning(member.key, 'unknown_key', message, meant && `Did you mean ${meant}?`);
    }
  }
}

/** Warns that a key is accepted and has no effect. */
export function warnInert(node: YamlNode | undefined, message: string, diagnostics: Diagnostics): void {
  if (node) diagnostics.warning(node.key, 'no_effect', message, 'Remove it.');
}

function mapNode(entries: [string, YamlNode][], at: YamlNode): YamlNode {
  const value = Object.fromEntries(entries.map(([key, member]) => [key, member.value]));
  return new YamlNode(value, { offset: at.offset, key: at.key }, new Map(entries));
}
