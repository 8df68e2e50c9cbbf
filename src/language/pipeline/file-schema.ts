import { copy, isObject, type Json, type JsonObject } from '../../plan/json.ts';
import { requiredOf } from '../shape.ts';
import { controlTypeOf, settingsSchemaOf, stepTypes } from './step-types.ts';
import { inputDefinition, stepKeys, valueDefinition, workflowSchema } from './workflow-schema.ts';

const template = { $ref: '#/definitions/template' };

/** The JSON Schema of a pipeline file, for editors. The checker knows more than a schema can say. */
export function pipelineFileSchema(): JsonObject {
  const list = (name: string): object => ({ type: 'array', items: { $ref: `#/definitions/${name}` } });
  const nested = (definition: typeof inputDefinition | typeof valueDefinition): object => ({
    ...definition,
    properties: {
      ...definition.properties,
      items: { ...definition.properties.items, allOf: [{ $ref: '#/definitions/items' }] },
      properties: { ...definition.properties.properties, ...list('input') },
    },
  });
  const { inputs, steps } = workflowSchema.properties;
  const schema = {
    $schema: 'http://json-schema.org/draft-07/schema#',
    title: 'Stepwell pipeline',
    ...workflowSchema,
    properties: {
      ...workflowSchema.properties,
      inputs: { ...inputs, ...list('input') },
      steps: { ...steps, ...list('step') },
    },
    definitions: {
      template: { type: 'string', pattern: '\\{[{%]' },
      input: nested(inputDefinition),
      items: nested(valueDefinition),
      step: {
        type: 'object',
        required: ['name', 'type'],
        properties: { ...stepKeys, type: { ...stepKeys.type, enum: stepTypes } },
        allOf: stepTypes.map(stepRule),
      },
    },
  };
  return JSON.parse(JSON.stringify(schema), (_key, value: Json) => {
    // These two formats are the checker's own: an editor would not know `steps`, and would refuse `5m` as a duration.
    if (!isObject(value) || (value.format !== 'steps' && value.format !== 'duration')) return value;
    const { format, ...rest } = value;
    return format === 'steps' ? { ...rest, ...list('step') } : rest;
  });
}

function stepRule(type: string): object {
  const control = controlTypeOf(type);
  const written = settingsSchemaOf(type);
  const settings = written && (copy(written) as JsonObject);
  const common = Object.keys(stepKeys).filter((key) => key !== 'retry' || !control?.container);
  return {
    if: { required: ['type'], properties: { type: { const: type } } },
    // biome-ignore lint/suspicious/noThenProperty: JSON Schema names the keyword
    then: {
      required: control?.required ?? (requiredOf(settings).length ? ['with'] : []),
      additionalProperties: false,
      properties: {
        ...Object.fromEntries(common.map((key) => [key, true])),
        ...control?.properties,
        ...(settings && { with: withTemplates(settings) }),
      },
    },
  };
}

/** Lets a template stand for each member of a schema, at any depth. */
function withTemplates(schema: JsonObject): JsonObject {
  const member = (inner: Json): Json => {
    if (!isObject(inner)) return inner;
    const { description, format, ...rest } = inner;
    const plain = format === 'file' ? {} : withTemplates(rest);
    const isOpen = plain.type === 'string' || Object.keys(plain).length === 0;
    return { ...(description && { description }), ...(isOpen ? plain : { anyOf: [plain, template] }) };
  };
  const { properties, items, additionalProperties, anyOf } = schema;
  return {
    ...schema,
    ...(isObject(properties) && {
      properties: Object.fromEntries(Object.entries(properties).map(([key, inner]) => [key, member(inner)])),
    }),
    ...(items && { items: member(items) }),
    ...(additionalProperties && { additionalProperties: member(additionalProperties) }),
    ...(Array.isArray(anyOf) && { anyOf: anyOf.filter(isObject).map(withTemplates) }),
  };
}
