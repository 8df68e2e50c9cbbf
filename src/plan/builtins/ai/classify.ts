import type { Builtin } from '../definition.ts';
import { confidence, label, maxInputTokens, modelSettings, prompt, repeatedNames, textInput } from './settings.ts';

export const classify = {
  name: 'ai.classify',
  description: 'Chooses the one label that fits a text best.',
  input: {
    type: 'object',
    required: ['input', 'labels'],
    properties: {
      input: textInput,
      labels: { type: 'array', minItems: 2, items: label, description: 'The labels to choose from.' },
      prompt,
      maxInputTokens,
      ...modelSettings,
    },
  },
  output: {
    type: 'object',
    properties: {
      label: { type: 'string', description: "The chosen label's name." },
      confidence,
      reason: { type: 'string', description: 'Why the model chose it.' },
    },
  },
  problems: (settings) => repeatedNames(settings, 'labels'),
  idempotent: true,
  asks: 'always',
} as const satisfies Builtin;
