import type { FromSchema } from 'json-schema-to-ts';

const closed = { type: 'object', additionalProperties: false } as const;

const reviewStep = {
  ...closed,
  properties: {
    fields: {
      type: 'object',
      additionalProperties: {
        ...closed,
        properties: {
          expectedRoute: { enum: ['review', 'skip'] },
          expectedReason: { type: 'string' },
          expectedValue: {},
        },
      },
    },
    simulate: { ...closed, properties: { outcome: { enum: ['approved', 'rejected'] }, edits: { type: 'object' } } },
  },
} as const;

/** An example's `meta.json`. */
export const metaSchema = {
  ...closed,
  properties: {
    $schema: { type: 'string' },
    rowOrder: { type: ['number', 'null'] },
    annotation: { type: ['string', 'null'] },
    overrides: { ...closed, type: ['object', 'null'], properties: { steps: { type: 'object' } } },
    review: {
      ...closed,
      properties: { version: { const: 1 }, steps: { type: 'object', additionalProperties: reviewStep } },
    },
    trigger: { type: 'string' },
    mocks: { type: 'object' },
    answers: { type: 'object' },
    turns: { type: 'array' },
    expectCalls: { type: 'object', additionalProperties: { type: 'integer', minimum: 0 } },
  },
} as const;

export type Meta = FromSchema<typeof metaSchema>;

export const expectedErrorSchema = {
  ...closed,
  minProperties: 1,
  properties: { code: { type: ['integer', 'string'] }, messageContains: { type: 'string' }, step: { type: 'string' } },
} as const;

export type ExpectedError = FromSchema<typeof expectedErrorSchema>;
