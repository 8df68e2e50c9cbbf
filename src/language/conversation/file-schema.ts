import {
  budget,
  condition,
  count,
  duration,
  type EntrySchema,
  entries,
  expression,
  flag,
  jsonSchema,
  mapping,
  model,
  objectSchema,
  operationNames,
  policy,
  template,
  text,
} from './field-schemas.ts';
import { formSchemas, operatorSchemas } from './operator-schemas.ts';
import { stepSchemas, waitFields } from './step-schemas.ts';

const httpMethods = ['GET', 'HEAD', 'POST', 'PUT', 'PATCH', 'DELETE'];
export const hookEvents = ['TurnCompleted', 'TurnFailed', 'WaitRaised'] as const;

const note = text('A note for people.');
const forModels = text('What it does. A model that is offered it reads this.');
const request = jsonSchema(
  'What the request must match. Its defaults are filled in, and `format: file` marks an upload.',
);
const bind = mapping('Input fields that the workflow sets. A model neither sees nor sets them.');

export const triggerSchemas = {
  New: { description: 'Opens a run.', fields: { Schema: request, Description: note } },
  Continue: { description: 'Opens another turn of a run.', fields: { Schema: request, Description: note } },
  Schedule: {
    description: 'Opens runs by the clock.',
    fields: {
      Cron: text(
        'Minute, hour, day of month, month and day of week, such as `0 9 * * MON-FRI`; or `@hourly`, `@daily`, `@every 10m`.',
      ),
      TimeZone: text('An IANA name, such as `Europe/Paris`. Default: UTC.'),
      Input: { title: 'any value', description: 'The request of each run. Default: `{}`.' },
      Description: note,
    },
    required: ['Cron'],
  },
} satisfies Record<string, EntrySchema>;

const secretHeader = objectSchema({
  description: 'A value from the environment.',
  fields: { Secret: text("A name from the config's `Secrets`."), Prefix: text('Put before the secret.') },
  required: ['Secret'],
});

export const operationSchemas = {
  Tool: {
    description: 'Something to call: a built-in, an HTTP endpoint, an MCP tool, a function or a Temporal activity.',
    fields: {
      Locator: text(
        '`embedded://<name>`, `https://…`, `mcp://<server>/<tool>`, `module://<name>` or `activity://<task queue>/<type>`.',
      ),
      Description: forModels,
      Schema: jsonSchema('What the input must match. A built-in, MCP or module tool brings its own.'),
      Returns: jsonSchema('What the result must match.'),
      Timeout: duration("The longest call. Default: 1 minute, or the built-in's own limit."),
      Idempotent: flag('Whether a repeated call is harmless. Default: true for GET, HEAD and tools that say so.'),
      Approval: condition('If true, a person confirms the call first. It reads the input as `Feed`.'),
      Bind: bind,
      Method: {
        title: 'text',
        enum: httpMethods,
        description: 'For HTTP. Default: POST. GET and HEAD send the input as the query.',
      },
      Headers: {
        title: 'map',
        type: 'object',
        additionalProperties: { anyOf: [{ type: ['string', 'number', 'boolean'] }, secretHeader] },
        description: 'For HTTP. Each is text, or `{ Secret: NAME }` with an optional `Prefix`.',
      },
    },
    required: ['Locator'],
  },
  Workflow: {
    description: 'Another workflow, in either file format.',
    fields: { Locator: text("`workflows.<name>`. Default: the entry's own name."), Description: forModels, Bind: bind },
  },
  Wait: {
    description: 'A question for a person. A model that is offered it writes the question itself.',
    fields: { ...waitFields, Description: forModels },
  },
  Agent: {
    description: 'A model that works on a task in a conversation of its own, calling operations until it answers.',
    fields: {
      Instructions: template('Its whole system prompt.'),
      Description: forModels,
      Model: model("Default: the workflow's."),
      Operations: { ...operationNames('What it may call.'), minItems: 0 },
      Schema: jsonSchema('What its answer must match. Default: the answer is `{ Content }`.'),
      Rounds: count('The most model requests for one task. The last offers no operations. Default: 10.'),
    },
    required: ['Instructions'],
  },
} satisfies Record<string, EntrySchema>;

export const hookSchemas = {
  Hook: {
    description: 'Steps that run beside the turn, fed an event. They never delay or fail it.',
    fields: {
      On: {
        title: 'text',
        enum: hookEvents,
        description: '`TurnCompleted` (the default), `TurnFailed` or `WaitRaised`.',
      },
      When: condition('Whether to run. It reads the event as `Feed`.'),
      Steps: entries('step', 'They read a copy of the conversation, and may not wait for a person.'),
      Budget: budget('What the hook may spend.'),
      Description: note,
    },
    required: ['Steps'],
  },
} satisfies Record<string, EntrySchema>;

export const caseSchemas = {
  Case: {
    description: 'One path of a Branch.',
    fields: { When: condition('Whether to take it.'), Steps: entries('step', 'The path.'), Description: note },
    required: ['When', 'Steps'],
  },
} satisfies Record<string, EntrySchema>;

const valueOutput = objectSchema({
  description: 'A computed output.',
  fields: { Value: expression("The turn's output."), Schema: jsonSchema('What it must match.') },
  required: ['Value'],
});

export const workflowSchema: EntrySchema = {
  description: 'A Stepwell conversation workflow.',
  fields: {
    Workflow: text('Its name: letters, digits, `_` and `-`.'),
    Description: text('What it does.'),
    Triggers: { ...entries('trigger', 'What opens a turn, such as `- New: Ask`.'), minItems: 1 },
    Instructions: template("The system prompt of the workflow's model requests, except those of agents."),
    Model: model('An alias or `provider/id`, or a list of them in failover order. Default: the alias `Default`.'),
    Operations: entries('operation', 'What steps and models may call.'),
    Steps: { ...entries('step', 'Run in order. With none, the workflow is a plain chat.'), type: ['array', 'null'] },
    Output: {
      title: 'output',
      anyOf: [{ const: 'Content' }, valueOutput],
      description:
        "`Content` (the default) gives the model's reply as `{ Content }`. `{ Value, Schema }` gives an expression's value.",
    },
    Budget: budget('What one turn may spend. It needs `OnExhausted`.'),
    OnExhausted: policy('What happens when the budget runs out.'),
    Hooks: entries('hook', 'Work beside the turn.'),
    Memory: expression('Whose memory the run uses, read when the run opens. Default: memory is private to the run.'),
    Ephemeral: flag('Deletes the run once it has been idle for the `EphemeralRuns` ceiling.'),
  },
  required: ['Workflow', 'Triggers', 'Steps'],
};

/** The schema of an entry, with its kind as one more key. */
export function entrySchema(kind: string, schema: EntrySchema): object {
  const name = { title: 'name', type: ['string', 'null'], description: schema.description };
  return objectSchema({
    ...schema,
    fields: { [kind]: name, ...schema.fields },
    required: [kind, ...(schema.required ?? [])],
  });
}

function anyEntry(schemas: Record<string, EntrySchema>, named = false): object {
  const kinds = Object.entries(schemas);
  const bare = named ? [] : kinds.filter(([, { required }]) => !required).map(([kind]) => kind);
  return {
    anyOf: [...kinds.map(([kind, schema]) => entrySchema(kind, schema)), ...(bare.length ? [{ enum: bare }] : [])],
  };
}

/** The JSON Schema of a conversation workflow's file, for editors. */
export function conversationFileSchema(): object {
  const anyExpression = { $ref: '#/definitions/expression' };
  const operators = Object.entries({ ...formSchemas, ...operatorSchemas }).map(([name, { description }]) => [
    name,
    { description, ...anyExpression },
  ]);
  const returns = objectSchema({
    description: 'Ends with a value.',
    fields: { Return: expression('The value. It may read `Error`.') },
    required: ['Return'],
  });
  const schema = {
    $schema: 'http://json-schema.org/draft-07/schema#',
    ...objectSchema(workflowSchema),
    definitions: {
      trigger: anyEntry(triggerSchemas),
      operation: anyEntry(operationSchemas, true),
      step: anyEntry(stepSchemas),
      case: anyEntry(caseSchemas),
      hook: anyEntry(hookSchemas, true),
      policy: { anyOf: [{ enum: ['BestEffort', 'Wait'] }, returns] },
      expression: {
        properties: Object.fromEntries(operators),
        additionalProperties: anyExpression,
        items: anyExpression,
      },
    },
  };
  // To an editor `format: duration` means ISO 8601 alone, so it would mark `30s`.
  return JSON.parse(
    JSON.stringify(schema, (key, value) => (key === 'format' && value === 'duration' ? undefined : value)),
  );
}
