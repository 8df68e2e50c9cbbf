import type { JsonObject } from '../../plan/json.ts';
import { closest } from '../../plan/suggest.ts';
import { checkSchema } from '../check-schema.ts';
import type { Diagnostics } from '../diagnostics.ts';
import { asShape } from '../shape.ts';
import type { YamlNode } from '../yaml-node.ts';
import { warnOfUnknownKeys } from './settings.ts';
import { inputDefinition, inputTypes, valueDefinition } from './workflow-schema.ts';

/** The JSON Schema of an object whose fields a list defines. Keys that it does not declare pass. */
export function inputsSchema(list: YamlNode | undefined, diagnostics: Diagnostics): JsonObject {
  const fields = new Map<string, JsonObject>();
  const required: string[] = [];
  for (const input of list?.items ?? []) {
    const schema = valueSchema(input, { label: 'An input', definition: inputDefinition }, diagnostics);
    const name = input.get('name')?.text;
    if (name === undefined) continue;
    if (fields.has(name)) {
      diagnostics.error(input.at(['name']), 'duplicate_name', `Two inputs are named ${name}.`, 'Rename one.');
    }
    const fallback = input.get('default');
    const hasDefault = fallback !== undefined && fallback.value !== null;
    if (hasDefault) checkSchema(fallback, schema, { diagnostics, label: `The default of ${name}` });
    else if (input.get('required')?.boolean !== false) required.push(name);
    fields.set(name, hasDefault ? { ...schema, default: fallback.value } : schema);
  }
  return { type: 'object', properties: Object.fromEntries(fields), required: [...new Set(required)] };
}

function valueSchema(
  node: YamlNode,
  { label, definition }: { label: string; definition: { properties: object } },
  diagnostics: Diagnostics,
): JsonObject {
  checkSchema(node, definition, { diagnostics, label });
  const source = node.get('source');
  if (source) {
    const message = 'source names a file connector, which Stepwell does not have.';
    diagnostics.error(source.key, 'unsupported', message, 'Remove it, and pass the file when you start the run.');
  } else warnOfUnknownKeys(node, { label, schema: asShape(definition), shallow: true }, diagnostics);
  const description = node.get('description')?.text;
  return { ...typeSchema(node, diagnostics), ...(description && { description }) };
}

function typeSchema(node: YamlNode, diagnostics: Diagnostics): JsonObject {
  const type = node.get('type')?.text;
  const [values, items, properties] = [node.get('values'), node.get('items'), node.get('properties')];
  switch (type) {
    case undefined:
      return {};
    case 'file':
      return { type: 'object', format: 'file' };
    case 'enum':
      if (!values)
        diagnostics.error(node.key, 'missing_key', 'An enum needs values.', 'Add values: a list of choices.');
      return { type: 'string', enum: [...new Set(values?.items.map(({ value }) => value))] };
    case 'array':
      return items?.map
        ? { type, items: valueSchema(items, { label: 'items', definition: valueDefinition }, diagnostics) }
        : { type };
    case 'object':
      return properties ? inputsSchema(properties, diagnostics) : { type };
    case 'string':
    case 'number':
    case 'integer':
    case 'boolean':
      return { type };
    default: {
      const meant = closest(type, inputTypes);
      const message = `${type} is not a type that is checked, so any value passes.`;
      if (meant) diagnostics.warning(node.at(['type']), 'unknown_type', message, `Did you mean ${meant}?`);
      return {};
    }
  }
}
