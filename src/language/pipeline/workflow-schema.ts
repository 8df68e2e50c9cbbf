import { budget } from '../conversation/field-schemas.ts';

const milliseconds = { type: 'integer', minimum: 1 } as const;

const inertKeys = {
  retries: { description: 'Does nothing. Use `retry`.' },
  retryDelay: { description: 'Does nothing: delays between attempts grow by themselves.' },
} as const;

function retrySchema(words: string[], description: string): object {
  const policy = {
    type: 'object',
    required: ['mode'],
    additionalProperties: false,
    properties: {
      mode: { enum: ['automatic', 'never'] },
      maxAttempts: { type: 'integer', minimum: 1, maximum: 10, default: 3, description: 'The first try counts.' },
    },
  };
  return { description, anyOf: [{ enum: words }, policy] };
}

export const inputTypes = ['string', 'enum', 'number', 'integer', 'boolean', 'array', 'object', 'file'];

/** What an input, a nested property and a list's `items` have in common. */
export const valueDefinition = {
  type: 'object',
  required: ['type'],
  properties: {
    type: {
      type: 'string',
      examples: inputTypes,
      description: `One of ${inputTypes.map((type) => `\`${type}\``).join(', ')}. Any other word accepts any value.`,
    },
    description: { type: 'string', description: 'Shown to callers.' },
    values: { type: 'array', minItems: 1, items: { type: 'string' }, description: 'The choices of an `enum`.' },
    items: { type: 'object', description: 'For an `array`: the `type`, `values` and `properties` of its items.' },
    properties: { type: 'array', description: 'For an `object`: a list of definitions like this one.' },
  },
} as const;

export const inputDefinition = {
  type: 'object',
  required: ['name', 'type'],
  properties: {
    name: { type: 'string', minLength: 1, description: 'Templates read it as `input.<name>`.' },
    ...valueDefinition.properties,
    required: { type: 'boolean', default: true, description: 'Whether a run needs it.' },
    default: { description: 'Filled in when the caller leaves it out.' },
  },
} as const;

const triggerMethod = {
  type: 'object',
  required: ['type'],
  properties: {
    type: { enum: ['manual', 'api', 'email'], description: 'Starts through the HTTP API and MCP need `api`.' },
    enabled: { type: 'boolean', default: true, description: 'False turns this method off.' },
  },
} as const;

export const settingsSchema = {
  type: 'object',
  description: 'Defaults and limits for the whole workflow.',
  additionalProperties: false,
  properties: {
    timeout: { ...milliseconds, description: 'The time limit of each call that sets none, in milliseconds.' },
    retry: retrySchema(['automatic', 'never'], 'The retry policy of each step that sets none. `never` if absent.'),
    concurrency: { type: 'integer', minimum: 1, default: 5, description: 'How many steps of one list run at once.' },
    budget: budget('The `Budget` of a run, as in a conversation workflow.'),
    onExhausted: { description: 'What happens when the budget runs out: `BestEffort`, `Wait` or `{ Return: … }`.' },
    ...inertKeys,
  },
} as const;

export const namePattern = '^[a-z0-9][a-z0-9_-]*$';
export const versionPattern = '^(0|[1-9]\\d*)\\.(0|[1-9]\\d*)\\.(0|[1-9]\\d*)(-[\\w.-]+)?(\\+[\\w.-]+)?$';

/** The top of the file. Inputs and steps are checked one by one, against schemas of their own. */
export const workflowSchema = {
  type: 'object',
  required: ['name', 'steps'],
  properties: {
    name: {
      type: 'string',
      maxLength: 64,
      pattern: namePattern,
      description: 'Lower-case letters, digits, `_` and `-`.',
    },
    version: {
      type: 'string',
      pattern: versionPattern,
      description: 'A semantic version. If it is written, it must rise with each push.',
    },
    description: { type: 'string', description: 'What the workflow does.' },
    enabled: { type: 'boolean', default: true, description: 'A disabled workflow cannot run.' },
    triggerMethods: { type: 'array', items: triggerMethod, description: 'Who may start it. Only `manual` if absent.' },
    trigger: {
      type: 'object',
      required: ['type'],
      properties: { type: { enum: ['manual', 'api', 'email', 'webhook'] } },
      description: 'One entry of `triggerMethods`. `webhook` is read as `manual`.',
    },
    inputs: { type: 'array', description: 'What a run takes.' },
    steps: { type: 'array', description: 'The steps. Those that do not depend on each other run at once.' },
    output: {
      type: ['object', 'string'],
      description: 'A map of templates, or one template that gives the whole result. The result is null if absent.',
    },
    settings: settingsSchema,
    defaultModel: { type: 'string', minLength: 1, description: 'The model of each step that names none.' },
  },
} as const;

export const stepKeys = {
  name: { type: 'string', minLength: 1, description: 'Unique in the file. Templates read it as `steps.<name>`.' },
  type: { type: 'string', description: 'What the step does.' },
  description: { type: 'string', description: 'Shown with the step.' },
  if: { type: ['string', 'boolean'], description: 'A condition. If it is false, the step is skipped.' },
  dependsOn: {
    type: 'array',
    items: { type: 'string' },
    description: 'Steps that must end first, besides those that its templates mention.',
  },
  timeout: { ...milliseconds, description: 'Its time limit, in milliseconds.' },
  retry: retrySchema(['inherit', 'automatic', 'never'], 'Overrides `settings.retry`. Not for a step that holds steps.'),
  with: { type: 'object', description: 'The settings of its type.' },
  ...inertKeys,
} as const;
