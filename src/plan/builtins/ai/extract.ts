import type { Builtin } from '../definition.ts';
import {
  answerOutput,
  answerSchema,
  answerSchemaProblems,
  confidence,
  maxInputTokens,
  modelSettings,
  prompt,
  reasoningEffort,
  textInput,
} from './settings.ts';

const _grounding = {
  type: 'object',
  description: 'For each value that is not null, by its dotted path, where the input says it.',
  additionalProperties: {
    type: 'object',
    properties: {
      confidence: { ...confidence, description: '`high` if found, `medium` if nearly found, `low` if not found.' },
      needsReview: { type: 'boolean', description: 'Whether `reviewOn` covers this confidence.' },
      reason: { type: 'string', description: 'Why the confidence is not high.' },
      source_span: {
        description: 'The passage; null if there is none.',
        properties: {
          start: { type: 'integer', description: 'Its offset in the text.' },
          end: { type: 'integer', description: 'The offset after it.' },
          text: { type: 'string', description: 'The passage as written.' },
          alignment: { type: 'string', description: '`exact`, `normalized`, `fuzzy` or `quoted`.' },
        },
      },
    },
  },
} as const;

export const extract = {
  name: 'ai.extract',
  description: "Fills a schema's fields from text, and checks each value against that text.",
  input: {
    type: 'object',
    required: ['input', 'schema'],
    properties: {
      input: textInput,
      schema: answerSchema,
      prompt,
      maxInputTokens,
      grounded: {
        type: 'boolean',
        description:
          'If absent, values are matched against the text. `true` also asks a model to quote the source of values that were not found. `false` omits `_grounding`.',
      },
      groundingModel: {
        type: 'string',
        description: "The model that quotes sources; the step's own if absent. Implies `grounded: true`.",
      },
      groundingReasoningEffort: {
        ...reasoningEffort,
        description: 'How hard that model thinks. Implies `grounded: true`.',
      },
      groundingExamples: {
        type: 'array',
        items: { type: 'object' },
        description:
          'Examples for that model, as `{ text, extractions: [{ field, text }] }`. Implies `grounded: true`.',
      },
      reviewOn: {
        enum: ['low_only', 'medium_or_low'],
        default: 'low_only',
        description: 'The confidences that set `needsReview`.',
      },
      ...modelSettings,
    },
  },
  output: {
    type: 'object',
    description: "The schema's fields, with null for optional ones that are absent.",
    properties: { _grounding },
    additionalProperties: true,
  },
  outputFor: (settings) => answerOutput(settings, settings.grounded === false ? {} : { _grounding }),
  problems: (settings) => answerSchemaProblems(settings, '_grounding'),
  idempotent: true,
  asks: 'always',
  timeoutMs: 300_000,
} as const satisfies Builtin;
