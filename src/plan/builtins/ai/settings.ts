import { holdsTemplate, isTemplate } from '../../is-template.ts';
import { isObject, type Json, type JsonObject } from '../../json.ts';
import { schemaMistake } from '../../schema.ts';
import type { SettingProblem } from '../definition.ts';

export const reasoningEffort = {
  enum: ['none', 'minimal', 'low', 'medium', 'high', 'xhigh', 'max'],
  description: 'How hard a reasoning model thinks.',
} as const;

export const modelSettings = {
  provider: { type: 'string', description: 'A configured provider or, without `model`, a model alias.' },
  model: { type: 'string', description: 'A model alias, `provider/id`, or an id at `provider`.' },
  reasoningEffort,
} as const;

export const prompt = { type: 'string', description: 'Further instructions for the model.' } as const;

export const textInput = { description: 'Text, the output of a parse step, or any value, read as JSON.' } as const;

export const maxInputTokens = {
  type: 'integer',
  minimum: 1,
  description: 'Cuts the input to about this many tokens, at four characters each, with a warning.',
} as const;

export const imageQuality = {
  type: 'integer',
  minimum: 1,
  maximum: 100,
  default: 85,
  description: 'JPEG quality of the page images that a model gets.',
} as const;

export const renderScale = {
  type: 'number',
  exclusiveMinimum: 0,
  maximum: 8,
  description: 'Size of the PDF page images that a model gets; 1 is 72 dots an inch.',
} as const;

export const answerSchema = {
  type: 'object',
  description: 'JSON Schema of an object with at least one property: the fields to fill.',
} as const;

export const confidence = { enum: ['low', 'medium', 'high'], description: 'How sure the answer is.' } as const;

export const label = {
  type: 'object',
  required: ['name'],
  properties: {
    name: { type: 'string', minLength: 1, description: 'The name that the output uses.' },
    description: { type: 'string', description: 'Tells the model when it applies.' },
  },
} as const;

/** The names in a list of labels, bare or described. Undefined while a template hides any of them. */
export function namesOf(labels: Json | undefined): string[] | undefined {
  if (!Array.isArray(labels)) return undefined;
  const names = labels.map((entry) => (isObject(entry) ? entry.name : entry));
  return names.every((name): name is string => typeof name === 'string' && !isTemplate(name)) ? names : undefined;
}

export function repeatedNames(settings: JsonObject, key: string): SettingProblem[] {
  const names = namesOf(settings[key]) ?? [];
  return names.flatMap((name, index) =>
    names.indexOf(name) < index ? [{ path: [key, index], message: `"${name}" is listed twice in ${key}.` }] : [],
  );
}

/** `reserved` is the output key that the step itself writes beside the schema's fields. */
export function answerSchemaProblems({ schema }: JsonObject, reserved: string): SettingProblem[] {
  if (!isObject(schema) || isTemplate(schema.properties)) return [];
  const { type = 'object', properties } = schema;
  if (type !== 'object' || !isObject(properties) || Object.keys(properties).length === 0) {
    return [{ path: ['schema'], message: 'schema must describe an object with at least one property.' }];
  }
  if (Object.hasOwn(properties, reserved)) {
    return [{ path: ['schema', 'properties', reserved], message: `The step writes ${reserved}; rename this field.` }];
  }
  const mistake = holdsTemplate(schema) ? undefined : schemaMistake(schema);
  return mistake ? [{ path: ['schema', ...mistake.path], message: `schema is not valid: ${mistake.message}` }] : [];
}

/** The output of a step that gives the fields of its `schema` setting and those of `extra`. */
export function answerOutput({ schema }: JsonObject, extra: object): JsonObject | undefined {
  if (!isObject(schema) || !isObject(schema.properties)) return undefined;
  return { ...schema, type: 'object', properties: { ...schema.properties, ...extra } };
}
