import { isObject } from '../../json.ts';
import type { Builtin } from '../definition.ts';
import { bindingMistakes, readScript } from './script-contract.ts';

export const script = {
  name: 'transform.script',
  description: 'Runs a TypeScript function in a sandbox that has no network or files, and gives what it returns.',
  input: {
    type: 'object',
    required: ['function'],
    properties: {
      inputs: {
        type: 'object',
        default: {},
        description: 'The arguments, by the name of the parameter that each is bound to.',
      },
      function: {
        type: 'string',
        minLength: 1,
        maxLength: 50_000,
        description: 'One function named `script`, and any `type` aliases. Its return type is checked on every run.',
      },
      timeout: {
        type: 'integer',
        minimum: 1,
        maximum: 30_000,
        default: 5000,
        description: 'How long the function may run, in milliseconds.',
      },
      memoryLimit: {
        type: 'integer',
        minimum: 1,
        maximum: 52_428_800,
        default: 10_485_760,
        description: 'How much memory the function may use, in bytes, its arguments included.',
      },
    },
  },
  output: { description: 'What the function returns.' },
  outputFor: ({ function: source }) => {
    const reading = typeof source === 'string' ? readScript(source, 'script') : undefined;
    return reading && 'contract' in reading ? reading.contract.returns : undefined;
  },
  problems: ({ function: source, inputs = {} }) => {
    if (typeof source !== 'string') return [];
    const reading = readScript(source, 'script');
    if ('mistakes' in reading) return reading.mistakes.map((message) => ({ path: ['function'], message }));
    const mistakes = isObject(inputs) ? bindingMistakes(reading.contract, Object.keys(inputs)) : [];
    return mistakes.map((message) => ({ path: ['inputs'], message }));
  },
  idempotent: true,
  // Leaves room to queue for a thread. The function's own limit is `timeout`.
  timeoutMs: 300_000,
} as const satisfies Builtin;
