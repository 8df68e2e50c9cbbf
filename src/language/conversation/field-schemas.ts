import type { Counter } from '../../plan/limits.ts';

/** The JSON Schema of one key. The checker, the editor's schema and the reference page all read these. */
export type FieldSchema = { description: string; title: string; [keyword: string]: unknown };

/** An entry of a list, written `- <Kind>: <name>`. */
export interface EntrySchema {
  description: string;
  fields: Record<string, FieldSchema>;
  required?: string[];
  /** Of each group, at most one key may be written. */
  exclusive?: string[][];
}

export const text = (description: string): FieldSchema => ({ title: 'text', type: 'string', description });

export const flag = (description: string): FieldSchema => ({ title: 'true or false', type: 'boolean', description });

export const count = (description: string, minimum = 1): FieldSchema => ({
  title: 'whole number',
  type: 'integer',
  minimum,
  description,
});

export const duration = (description: string): FieldSchema => ({
  title: 'duration',
  type: 'string',
  format: 'duration',
  description,
});

export const expression = (description: string): FieldSchema => ({
  title: 'expression',
  $ref: '#/definitions/expression',
  description,
});

export const condition = (description: string): FieldSchema => ({ ...expression(description), title: 'condition' });

export const template = (description: string): FieldSchema => ({
  title: 'template',
  type: ['string', 'object'],
  description,
});

export const mapping = (description: string): FieldSchema => ({
  title: 'map of expressions',
  type: 'object',
  additionalProperties: { $ref: '#/definitions/expression' },
  description,
});

export const jsonSchema = (description: string): FieldSchema => ({ title: 'JSON Schema', type: 'object', description });

export const entries = (definition: string, description: string): FieldSchema => ({
  title: `list of ${definition}s`,
  type: 'array',
  items: { $ref: `#/definitions/${definition}` },
  description,
});

export const operationNames = (description: string, maxItems?: number): FieldSchema => ({
  title: maxItems ? 'list of one name' : 'list of names',
  type: 'array',
  items: { type: 'string' },
  minItems: 1,
  ...(maxItems && { maxItems }),
  description,
});

export const model = (description: string): FieldSchema => ({
  title: 'model',
  type: ['string', 'array'],
  minLength: 1,
  minItems: 1,
  items: { type: 'string', minLength: 1 },
  description,
});

export const budgetFields: Record<Counter, FieldSchema> = {
  Calls: count('Tries of tools, workflows, agents and the calls that a model chose.', 0),
  Rounds: count('Model requests, judges and the closing reply included.', 0),
  Duration: duration('Working time. Waits, delays and time with no worker do not count.'),
  MemoryProbes: count('Memory reads. After the last, a read answers that memory is closed.', 0),
  Tokens: count('Input and output tokens, as the provider reports them.'),
  Cost: { title: 'number', type: 'number', exclusiveMinimum: 0, description: 'Dollars, by the configured prices.' },
};

export const budget = (description: string): FieldSchema => ({
  title: 'budget',
  type: 'object',
  properties: budgetFields,
  additionalProperties: false,
  description,
});

export const policy = (description: string): FieldSchema => ({
  title: 'policy',
  $ref: '#/definitions/policy',
  description,
});

export function objectSchema({ description, fields, required = [] }: EntrySchema): object {
  return { type: 'object', description, properties: fields, required, additionalProperties: false };
}
