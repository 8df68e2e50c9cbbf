import type { FromSchema } from 'json-schema-to-ts';

const closed = { type: 'object', additionalProperties: false } as const;
const share = { type: 'number', minimum: 0, maximum: 1 } as const;
const texts = { type: 'array', items: { type: 'string' } } as const;

const scalarRules = {
  numericTolerance: { type: 'number', minimum: 0 },
  allowExtraFields: { type: 'boolean' },
} as const;

const rule = {
  ...closed,
  type: ['object', 'null'],
  properties: {
    ...scalarRules,
    order: { enum: ['ordered', 'unordered'] },
    items: { enum: ['at-least', 'at-most', 'exactly'] },
    matchBy: { anyOf: [{ type: 'string' }, { ...texts, minItems: 1 }] },
  },
} as const;

/** The `config` of each type of evaluator. */
export const configSchemas = {
  'exact-diff': {
    ...closed,
    properties: {
      passThreshold: share,
      rules: { type: 'object', additionalProperties: rule },
      paths: texts,
      unorderedPaths: texts,
      ...scalarRules,
    },
  },
  'llm-judge': {
    ...closed,
    required: ['promptExtension'],
    properties: {
      passThreshold: share,
      promptExtension: { type: 'string', minLength: 10 },
      model: { type: 'string', minLength: 1 },
      mode: { enum: ['continuous', 'discrete'] },
      labels: { type: 'object', additionalProperties: share },
      docLabel: { type: 'string', minLength: 1 },
      includeInput: { type: 'boolean' },
    },
  },
  'custom-script': {
    ...closed,
    required: ['function'],
    properties: {
      passThreshold: share,
      function: { type: 'string', minLength: 1, maxLength: 10_000 },
      timeoutMs: { type: 'integer', minimum: 1, maximum: 30_000 },
      memoryLimitMb: { type: 'integer', minimum: 1, maximum: 50 },
    },
  },
} as const;

export const evaluatorsSchema = {
  ...closed,
  required: ['evaluators'],
  properties: {
    passThreshold: share,
    evaluators: {
      type: 'array',
      maxItems: 100,
      items: {
        ...closed,
        required: ['name', 'type'],
        properties: {
          name: { type: 'string' },
          type: { enum: Object.keys(configSchemas) },
          description: { type: 'string' },
          weight: { type: 'number', minimum: 0 },
          config: { type: ['object', 'null'] },
        },
      },
    },
  },
} as const;

type Type = keyof typeof configSchemas;

export type DiffRule = NonNullable<FromSchema<typeof rule>>;
export type ConfigOf<T extends Type> = FromSchema<(typeof configSchemas)[T]>;
export type Evaluator = { name: string; weight: number; description?: string } & (
  | { type: 'exact-diff'; config: ConfigOf<'exact-diff'> }
  | { type: 'llm-judge'; config: ConfigOf<'llm-judge'> }
  | { type: 'custom-script'; config: ConfigOf<'custom-script'> }
);

export interface Scoring {
  passThreshold: number;
  /** With none, the output must match strictly. */
  evaluators: Evaluator[];
}
