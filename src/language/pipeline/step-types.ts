import type { Builtin } from '../../plan/builtins/definition.ts';
import { builtins } from '../../plan/builtins/registry.ts';
import { invokeWorkflowBuiltin } from '../../plan/builtins/reshape/invoke-workflow.ts';
import { reviewSettings } from '../../plan/review-settings.ts';

export interface ControlType {
  description: string;
  /** The keys that stand beside `name`. */
  properties: Record<string, object>;
  required: string[];
  /** What it gives, for the docs. */
  gives: string;
  container?: true;
}

const stepList = (description: string): object => ({ type: 'array', format: 'steps', description });
const condition = (description: string): object => ({ type: ['string', 'boolean'], description });
const entry = (properties: Record<string, object>): object => ({
  type: 'object',
  required: Object.keys(properties),
  additionalProperties: false,
  properties,
});

const loop = {
  properties: {
    items: { type: ['string', 'array'], description: 'A list, or a template that gives one.' },
    as: { type: 'string', description: 'A name for the item, besides `item`.' },
    indexAs: { type: 'string', description: 'A name for its position from 0, besides `index`.' },
    steps: { ...stepList('Run for each item.'), minItems: 1 },
  },
  required: ['items', 'as', 'steps'],
  gives:
    '`{ items, count, totalIterations }`. Each of `items` is `{ <name of the last step>: <its output> }`. An empty list marks the step skipped.',
  container: true,
} satisfies Omit<ControlType, 'description'>;

export const controlTypes = {
  'control.if': {
    description: 'Runs one of two lists of steps.',
    properties: {
      condition: condition('Chooses the list.'),
      // biome-ignore lint/suspicious/noThenProperty: the file format names the key
      then: stepList('Run if the condition is true.'),
      else: stepList('Run if it is false.'),
    },
    required: ['condition', 'then'],
    gives: '`{ condition, branch, result }`. `branch` is `then` or `else`; `result` is the output of its last step.',
    container: true,
  },
  'control.switch': {
    description: 'Runs the first case whose `when` equals a value, compared as text.',
    properties: {
      on: { type: ['string', 'number', 'boolean'], description: 'The value. Null is compared as empty text.' },
      cases: {
        type: 'array',
        minItems: 1,
        description: 'Tried in order.',
        items: entry({
          when: { type: ['string', 'number', 'boolean'], description: 'The value to match.' },
          steps: stepList('Run on a match.'),
        }),
      },
      default: stepList('Run if no case matches.'),
    },
    required: ['on', 'cases'],
    gives: '`{ matched, branch, result }`. `matched` is the `when` or null; `branch` is `case`, `default` or `none`.',
    container: true,
  },
  'control.foreach': { ...loop, description: 'Runs steps for each item of a list, one item at a time.' },
  'control.parallel_map': {
    ...loop,
    description: 'Runs steps for several items of a list at once, and keeps the order of the list.',
    properties: {
      ...loop.properties,
      concurrency: { type: 'integer', minimum: 1, maximum: 50, default: 5, description: 'How many items at once.' },
    },
  },
  'control.parallel': {
    description: 'Runs named branches at once. If one fails, the others are cancelled.',
    properties: {
      branches: {
        type: 'array',
        minItems: 1,
        description: 'No branch can read another.',
        items: entry({
          name: { type: 'string', minLength: 1, description: 'Its key in the output.' },
          steps: stepList('Its steps.'),
        }),
      },
    },
    required: ['branches'],
    gives: '`{ <branch>: { <step>: <its output> } }`.',
    container: true,
  },
  'control.wait': {
    description: 'Pauses the run on a durable timer.',
    properties: { duration: { type: ['number', 'string'], minimum: 0, description: 'Milliseconds, or a template.' } },
    required: ['duration'],
    gives: '`{ waited }`, in milliseconds.',
  },
  'control.fail': {
    description: 'Ends the run as `failed`, with the code `workflow_rejected`.',
    properties: {
      message: { type: 'string', minLength: 1, description: 'The message of the error.' },
      statusCode: { type: 'integer', minimum: 400, maximum: 599, default: 422, description: 'Given with the error.' },
      condition: condition('If it is false, the step is skipped.'),
    },
    required: ['message'],
    gives: 'Nothing.',
  },
  'control.human_review': {
    description: 'Waits for a person to approve or edit data, if any of its fields needs it. Top level only.',
    properties: {},
    required: ['with'],
    gives: 'The data, with the edits made.',
  },
} satisfies Record<string, ControlType>;

export type ControlName = keyof typeof controlTypes;

export function isControl(type: string): type is ControlName {
  return Object.hasOwn(controlTypes, type);
}

export function controlTypeOf(type: string): ControlType | undefined {
  return isControl(type) ? controlTypes[type] : undefined;
}

/** The step types whose settings are all under `with`, apart from the review. */
export const builtinTypes: ReadonlyMap<string, Builtin> = new Map(
  [...builtins.values(), invokeWorkflowBuiltin].filter(({ name }) => name.includes('.')).map((one) => [one.name, one]),
);

export const stepTypes = [...Object.keys(controlTypes), ...builtinTypes.keys()];

export function settingsSchemaOf(type: string): object | undefined {
  return type === 'control.human_review' ? reviewSettings : builtinTypes.get(type)?.input;
}

export const outdatedTypes: Record<string, string> = {
  'ai.document-parser': 'ai.parse',
  'action.http-request': 'action.http',
  'control.parallel-map': 'control.parallel_map',
};

export const unsupportedTypes = [
  'ai.search-files',
  'ai.figure-crops',
  'transform.pdf-embed',
  'transform.crop-regions',
  'transform.archive-list',
  'transform.archive-extract',
  'transform.merge-documents',
  'action.email',
];
