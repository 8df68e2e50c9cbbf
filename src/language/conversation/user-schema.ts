import { type JsonObject, own } from '../../plan/json.ts';
import { schemaMistake } from '../../plan/schema.ts';
import { mapSubschemas, nestingKeywords } from '../../plan/subschemas.ts';
import { closest } from '../../plan/suggest.ts';
import type { Diagnostics } from '../diagnostics.ts';
import { asShape, type Shape } from '../shape.ts';
import type { YamlNode } from '../yaml-node.ts';

const keywords = [
  ...nestingKeywords,
  ...'type required enum const default description title format pattern minimum maximum exclusiveMinimum'.split(' '),
  ...'exclusiveMaximum minLength maxLength minItems maxItems uniqueItems minProperties maxProperties'.split(' '),
  ...'minContains maxContains examples example nullable id $id $ref $schema'.split(' '),
];

const fileSchema = {
  type: 'object',
  format: 'file',
  properties: { fileId: { type: 'string' }, filename: { type: 'string' } },
  additionalProperties: true,
};

const mostInlined = 200;

/** An author's JSON Schema, with each `format: file` taking a file object. Gives nothing for one with a mistake. */
export function readSchema(node: YamlNode | undefined, diagnostics: Diagnostics): JsonObject | undefined {
  if (!node?.map) return undefined;
  const mistake = schemaMistake(node.map);
  if (mistake) {
    const at = node.at(mistake.path);
    diagnostics.error(
      at,
      'invalid_schema',
      `This is not a valid JSON Schema: ${mistake.message}.`,
      fixFor(mistake, at),
    );
    return undefined;
  }
  const rewrite = (schema: JsonObject, path: string[]): JsonObject => {
    warnOfSlips(node.at(path), diagnostics);
    const { description } = schema;
    if (schema.format === 'file') return { ...fileSchema, ...(description && { description }) };
    return mapSubschemas(schema, (part, ...keys) => rewrite(part, [...path, ...keys]));
  };
  return rewrite(node.map, []);
}

function fixFor({ path, message }: { path: string[]; message: string }, at: YamlNode): string | undefined {
  if (message.includes('resolve reference')) return 'A $ref can point only into the same schema.';
  if (message.startsWith('the pattern'))
    return 'Say what must not match under not: { pattern: … }, and limit length with maxLength.';
  if (path.at(-1) === 'required') return 'List the required fields beside properties: required: [Name].';
  if (at.text === 'file') return 'Write format: file.';
  if (path.at(-1) === 'type') return 'The types are string, number, integer, boolean, array, object and "null".';
  return at.text === undefined ? undefined : `If this is a field's type, write { type: ${at.text} }.`;
}

/** JSON Schema ignores a keyword that it does not know, so a misspelt one would check nothing. */
function warnOfSlips(schema: YamlNode, diagnostics: Diagnostics): void {
  for (const [key, member] of schema.entries) {
    if (keywords.includes(key)) continue;
    const meant = closest(key, keywords);
    const fix = meant ? `Did you mean ${meant}?` : member.get('type') && 'Put fields under properties.';
    if (fix) diagnostics.warning(member.key, 'unknown_key', `JSON Schema has no keyword ${key}, and ignores it.`, fix);
  }
}

/** A schema as a shape, with references to its own definitions written out. */
export function shapeOfSchema(root: JsonObject | undefined): Shape {
  let left = mostInlined;
  const inline = (schema: JsonObject, open: string[]): JsonObject => {
    const { $ref, $defs: _defs, definitions: _definitions, ...rest } = schema;
    const [, section = '', name = ''] = /^#\/(\$defs|definitions)\/([^/]+)$/.exec(String($ref)) ?? [];
    const target = asShape(own(asShape(root?.[section]) ?? {}, name));
    if (target && !open.includes(name) && left-- > 0) return inline(target, [...open, name]);
    return $ref ? {} : mapSubschemas(rest, (part) => inline(part, open));
  };
  return root && inline(root, []);
}
