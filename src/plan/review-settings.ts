import type { FromSchema } from 'json-schema-to-ts';

export const confidenceLevels = ['low', 'medium', 'high'] as const;

const pointer = { type: 'string', pattern: '^(/.*)?$' } as const;
const threshold = { anyOf: [{ type: 'number', minimum: 0, maximum: 1 }, { enum: confidenceLevels }] } as const;

const selection = {
  type: 'object',
  description: 'Which fields need a person. Fields are named by JSON pointers, in which `*` is any one segment.',
  required: ['mode'],
  additionalProperties: false,
  properties: {
    mode: { enum: ['confidence', 'explicit', 'all'], description: 'What happens to a field that no pointer names.' },
    threshold: { ...threshold, description: 'In `confidence` mode, a field below this needs review.' },
    missingConfidence: {
      enum: ['review', 'skip'],
      description: 'In `confidence` mode, for a field with no confidence. `review` if absent.',
    },
    include: { type: 'array', items: pointer, description: 'Fields that need review.' },
    exclude: { type: 'array', items: pointer, description: 'Fields that do not.' },
    fields: {
      type: 'object',
      description: 'Settings by pointer: `review` (`always`, `never`, `skip`) and `threshold`.',
      additionalProperties: {
        type: 'object',
        additionalProperties: false,
        properties: { review: { enum: ['always', 'never', 'skip'] }, threshold },
      },
    },
  },
} as const;

/** The `with` of `control.human_review`. */
export const reviewSettings = {
  type: 'object',
  required: ['data', 'selection'],
  additionalProperties: false,
  properties: {
    data: { type: ['object', 'array'], description: 'What is reviewed.' },
    selection,
    schema: { type: 'object', description: 'A JSON Schema that edits must keep to.' },
    instructions: { type: 'string', description: 'Shown to the reviewer.' },
    files: {
      type: 'object',
      description: 'The files shown to the reviewer.',
      additionalProperties: false,
      properties: {
        includeRunInputs: { type: 'boolean', description: 'Shows the files of the input. True if absent.' },
        attachments: { type: 'array', description: 'More files.' },
      },
    },
    fieldMetadata: {
      type: 'object',
      description:
        'By pointer: `confidence`, `label`, `description`, `display` and `review` (`auto`, `always`, `never`).',
      additionalProperties: {
        type: 'object',
        additionalProperties: false,
        properties: {
          confidence: { type: ['number', 'string', 'null'] },
          label: { type: 'string' },
          description: { type: 'string' },
          review: { enum: ['auto', 'always', 'never'] },
          display: {},
        },
      },
    },
    metadataFrom: {
      enum: ['ai.extract'],
      description: 'Takes confidences from the `_grounding` of `data`, and the schema from the step that gave it.',
    },
  },
} as const;

/** The input of the function `review.select`: the rendered settings, and the run's input for its files. */
export const reviewRequest = {
  type: 'object',
  required: ['with'],
  properties: { with: reviewSettings, runInput: {} },
} as const;

export type ReviewSettings = FromSchema<typeof reviewSettings>;

export const reviewAnswer = {
  type: 'object',
  additionalProperties: false,
  properties: {
    edits: { type: 'object', description: 'New values by JSON pointer. Leave it out to approve the data as it is.' },
  },
} as const;
