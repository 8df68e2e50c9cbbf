import { builtinTypes, controlTypes } from '../../src/language/pipeline/step-types.ts';
import { inputDefinition, stepKeys, workflowSchema } from '../../src/language/pipeline/workflow-schema.ts';
import { builtins } from '../../src/plan/builtins/registry.ts';
import { reviewSettings } from '../../src/plan/review-settings.ts';

const generated = '<!-- Generated from the schemas. To update it, run: npx vitest run test/docs -u -->';
const code = (value) => `\`${typeof value === 'string' && value ? value : JSON.stringify(value)}\``;

function typeText(schema) {
  if (schema.format === 'file') return 'file';
  if (schema.format === 'steps') return 'steps';
  if (schema.const !== undefined) return code(schema.const);
  if (schema.enum) return [...new Set(schema.enum.map(code))].join(', ');
  if (!schema.type) return (schema.anyOf ?? schema.oneOf)?.map(typeText).join(' or ') ?? 'any';
  if (schema.type === 'array' && (schema.items?.type || schema.items?.enum)) return `list of ${typeText(schema.items)}`;
  const range = schema.maximum === undefined ? '' : ` ${schema.minimum ?? 0} to ${schema.maximum}`;
  return [schema.type].flat().join(' or ').replace('array', 'list') + range;
}

/** One row for each key, at any depth. */
function rows(schema, path = '') {
  const named = Object.entries(schema.properties ?? {}).flatMap(([key, member]) => {
    const name = path ? `${path}.${key}` : key;
    return [{ name, member, required: schema.required?.includes(key) }, ...rows(member, name)];
  });
  return [
    ...named,
    ...(schema.items ? rows(schema.items, `${path}[]`) : []),
    ...(schema.additionalProperties?.properties ? rows(schema.additionalProperties, `${path}.<key>`) : []),
    ...(schema.anyOf ?? []).flatMap((one) => rows(one, path)),
  ];
}

function table(header, lines) {
  const line = (cells) => `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`;
  return [line(header), `|${'---|'.repeat(header.length)}`, ...lines.map(line)].join('\n');
}

function keysTable(schema) {
  const lines = rows(schema).map(({ name, member, required }) => {
    const fallback = member.default === undefined || member.properties ? '' : code(member.default);
    return [code(name), typeText(member), fallback || (required ? 'required' : ''), member.description ?? ''];
  });
  return table(['Key', 'Type', 'Default', 'Meaning'], lines);
}

function outputText(schema) {
  const lines = rows(schema).map(({ name, member }) => [code(name), typeText(member), member.description ?? '']);
  if (!lines.length) return `Output: ${schema.description ?? `${typeText(schema)}.`}`;
  return [schema.description, table(['Output', 'Type', 'Meaning'], lines)].filter(Boolean).join('\n\n');
}

function traits({ idempotent, asks }) {
  const repeat = idempotent ? 'A repeat is harmless.' : 'It is never repeated unasked.';
  const model = { always: ' It asks a model.', sometimes: ' It may ask a model.' }[asks] ?? '';
  return (typeof idempotent === 'function' ? 'Its settings decide whether a repeat is harmless.' : repeat) + model;
}

const page = (...parts) => `${parts.flat(2).join('\n\n')}\n`;

export function pipelinesPage() {
  return page(
    '# Pipeline reference',
    generated,
    'Every key of a pipeline file. [Pipelines](../pipelines.md) explains them, and [built-ins](built-ins.md) has the `ai`, `transform` and `action` steps.',
    ['## The file', keysTable(workflowSchema)],
    ['## An input', keysTable(inputDefinition)],
    ['## Every step', keysTable({ properties: stepKeys, required: ['name', 'type'] })],
    Object.entries(controlTypes).map(([type, control]) => [
      `## ${type}`,
      control.description,
      control.required.includes('with') ? `Under \`with\`:\n\n${keysTable(reviewSettings)}` : keysTable(control),
      `Output: ${control.gives}`,
    ]),
  );
}

export function builtinsPage() {
  const all = [...new Set([...builtinTypes.values(), ...builtins.values()])];
  return page(
    '# Built-ins',
    generated,
    'A built-in with a dot in its name is a [pipeline](../pipelines.md) step type, with these keys under `with`. A conversation workflow reaches a built-in as `embedded://<name>`, with these keys as its input.',
    table(
      ['Built-in', 'Does'],
      all.map(({ name, description }) => [`[${name}](#${name.toLowerCase().replace('.', '')})`, description]),
    ),
    all.map((one) => [
      `## ${one.name}`,
      `${one.description} ${traits(one)}`,
      keysTable(one.input),
      outputText(one.output),
    ]),
  );
}
