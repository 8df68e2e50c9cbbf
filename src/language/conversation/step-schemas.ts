import type { Policy } from '../../plan/limits.ts';
import {
  budget,
  condition,
  count,
  duration,
  type EntrySchema,
  entries,
  expression,
  type FieldSchema,
  jsonSchema,
  mapping,
  model,
  operationNames,
  policy,
  template,
  text,
} from './field-schemas.ts';

export interface StepSchema extends EntrySchema {
  output: string;
  policies: Policy['kind'][];
}

const allPolicies: Policy['kind'][] = ['BestEffort', 'Wait', 'Return'];

export const commonStepFields = {
  Description: text('A note for people.'),
  When: condition('If false, the step is skipped: the feed passes on and its name reads null.'),
};

const input = {
  Input: mapping("The input, by the target's own field names. Default: the feed."),
  From: expression('One whole value as the input, in place of `Input`.'),
};
const inputOrFrom = ['Input', 'From'];

const attempts = (of: string): FieldSchema => count(`How many times ${of} may be tried. Default: 1.`);
const delay = duration('A pause between passes.');
const judge = template('What a model must find true of the result. It replies `{ Done, Score, Feedback }`.');
const judgeModel = model("The judge's model. Default: the workflow's.");
const resultOrResults = 'The result; for several operations, a map of results by operation name.';

export const waitFields = {
  Question: template('What the person is asked.'),
  Schema: jsonSchema('What the answer must match. Default: any value.'),
  Timeout: duration('How long to wait. Default: for ever.'),
};

function step(schema: StepSchema): StepSchema {
  const onExhausted = policy(`What happens when the step runs out: ${schema.policies.join(', ')}.`);
  return {
    ...schema,
    fields: { ...schema.fields, ...(schema.policies.length > 0 && { OnExhausted: onExhausted }), ...commonStepFields },
  };
}

export const stepSchemas = {
  ModelCall: step({
    description: 'Asks the model for one reply, which joins the conversation.',
    fields: {
      Instructions: template("Added to the workflow's instructions for this request."),
      Prompt: template('Added to the conversation as a user message.'),
      Operations: { ...operationNames('The operations that the model may call.'), minItems: 0 },
      Schema: jsonSchema('What the reply must match.'),
      Model: model("Default: the workflow's."),
      Temperature: { title: 'number', type: 'number', minimum: 0, maximum: 2, description: 'From 0 to 2.' },
      MaxTokens: count('The longest reply. Default: the `ReplyLength` ceiling.'),
      Attempts: attempts('the request'),
    },
    exclusive: [['Operations', 'Schema']],
    policies: ['Wait', 'Return'],
    output: 'The object of `Schema`, else `{ Content, ToolCalls: [{ Id, Operation, Input }] }`.',
  }),
  ExecuteTool: step({
    description: 'Calls tools. Several run at once, with the same input.',
    fields: { Operations: operationNames('The tools.'), ...input, Attempts: attempts('each call') },
    required: ['Operations'],
    exclusive: [inputOrFrom],
    policies: allPolicies,
    output: resultOrResults,
  }),
  ExecuteModelToolCall: step({
    description: "Runs the calls in the model's last reply. A call that fails gives an error for the model to read.",
    fields: {
      Concurrency: count('How many calls run at once. Default: 8.'),
      Attempts: attempts('each idempotent call'),
    },
    policies: [],
    output: "`[{ Id, Operation, Result or Error }]`, in the model's order.",
  }),
  DeliverResults: step({
    description: "Adds a value to the conversation: as tool results if it came from the model's calls, else as data.",
    fields: { From: expression('The value. Default: the feed.') },
    policies: [],
    output: 'The feed, unchanged.',
  }),
  Branch: step({
    description: 'Runs the steps of the first case whose condition is true.',
    fields: {
      Cases: { ...entries('case', 'Each is `- Case: <name>`, with `When` and `Steps`.'), minItems: 1 },
      Default: entries('step', 'Run if no case is true.'),
    },
    required: ['Cases'],
    policies: [],
    output: 'The last output of the steps that ran; the feed if none did.',
  }),
  ForEach: step({
    description: 'Runs operations or steps once for each item of a list, with the item as the feed.',
    fields: {
      Items: expression('The list. Default: the feed.'),
      As: text('A second name for `Item`, which an inner ForEach does not hide.'),
      Concurrency: count('How many items are worked at once. Default: 1.'),
      Operations: operationNames('The tools, workflows or agents to call for each item.'),
      ...input,
      Attempts: attempts("each item's call"),
      Steps: entries('step', 'In place of `Operations`. Each pass works on its own copy of the conversation.'),
    },
    exclusive: [inputOrFrom, ...['Operations', 'Input', 'From', 'Attempts'].map((key) => ['Steps', key])],
    policies: allPolicies,
    output: 'A list of results, in the order of the items.',
  }),
  Wait: step({
    description: "Asks a person and waits for the answer. The step's own keys override those of its operation.",
    fields: {
      Operations: operationNames('A declared `Wait`.', 1),
      ...waitFields,
      Input: mapping('Shown with the question. Default: the feed.'),
      From: input.From,
    },
    exclusive: [inputOrFrom],
    policies: ['Return'],
    output: 'The answer.',
  }),
  WorkflowCall: step({
    description: "Runs other workflows, each in its own conversation and on this turn's budget.",
    fields: { Operations: operationNames('The workflows.'), ...input, Attempts: attempts('each workflow') },
    required: ['Operations'],
    exclusive: [inputOrFrom],
    policies: allPolicies,
    output: resultOrResults,
  }),
  Repeat: step({
    description: "Runs steps a number of times. Each pass's output is the next pass's feed.",
    fields: {
      Rounds: count('The most passes. If the steps have an `Exit`, using them all without it is running out.'),
      Steps: entries('step', 'One pass.'),
      Delay: delay,
    },
    required: ['Rounds', 'Steps'],
    policies: allPolicies,
    output: "The last pass's output, or the value of an `Exit`.",
  }),
  While: step({
    description: 'Runs steps for as long as a condition holds.',
    fields: {
      Condition: condition("Read before each pass, with the last pass's output as `Feed`."),
      Steps: entries('step', 'One pass.'),
      Rounds: count('The most passes. Default: the `Passes` ceiling.'),
      Delay: delay,
    },
    required: ['Condition', 'Steps'],
    policies: allPolicies,
    output: "The last pass's output, or the value of an `Exit`; the feed if no pass ran.",
  }),
  Exit: step({
    description: 'Ends the nearest Repeat or While, or the pass of one ForEach item.',
    fields: { Value: expression('The result of the loop or the pass. Default: the feed.') },
    policies: [],
    output: '`Value`.',
  }),
  Guard: step({
    description: 'Wraps one step, and reuses its output from an earlier run with the same key.',
    fields: {
      Key: expression("All that the step's result depends on."),
      Ttl: duration('How long a result is kept. Default: the `GuardCache` ceiling.'),
      Step: { title: 'step', $ref: '#/definitions/step', description: 'It may not wait for a person or read memory.' },
    },
    required: ['Key', 'Step'],
    policies: [],
    output: "The wrapped step's output.",
  }),
  RefineLoop: step({
    description:
      'Calls one operation again until its result is good enough. The input may read `Previous` and `Feedback`.',
    fields: {
      Operations: operationNames('A tool, a workflow or an agent.', 1),
      ...input,
      Rounds: count('The most calls.'),
      Until: condition('Accepts the latest result, which it reads as `Feed`.'),
      Score: expression('With `Until`: a number for the latest result. `BestEffort` keeps the highest.'),
      Judge: judge,
      Model: judgeModel,
      Attempts: attempts('each request'),
    },
    required: ['Operations', 'Rounds'],
    exclusive: [inputOrFrom, ['Until', 'Judge'], ['Score', 'Judge'], ['Until', 'Model']],
    policies: allPolicies,
    output: 'The accepted result.',
  }),
  AgentCall: step({
    description: 'Gives a task to agents. Several work at once.',
    fields: {
      Operations: operationNames('The agents.'),
      Task: template('Default: the feed.'),
      Input: mapping('The task as named fields, in place of `Task`.'),
      From: expression('One whole value as the task, in place of `Task`.'),
      Attempts: attempts('each agent'),
    },
    required: ['Operations'],
    exclusive: [['Task', ...inputOrFrom]],
    policies: allPolicies,
    output: 'The answer; for several agents, a map of answers by agent name.',
  }),
  Supervise: step({
    description:
      "Runs agents in rounds until a judge accepts their answers. Each keeps its conversation and gets the judge's feedback.",
    fields: {
      Operations: operationNames('The agents.'),
      Task: template('Default: the feed.'),
      Judge: judge,
      Model: judgeModel,
      Rounds: count('The most rounds.'),
      Attempts: attempts('each request'),
    },
    required: ['Operations', 'Judge', 'Rounds'],
    policies: allPolicies,
    output: '`{ Answers: { <agent>: … }, Verdict: { Done, Score, Feedback }, Rounds }`.',
  }),
  Debate: step({
    description: "Has two models take positions alone, then answer each other's, until both agree in one round.",
    fields: {
      Instructions: template("What to decide. Added to the workflow's instructions."),
      Models: {
        title: 'list of two models',
        type: 'array',
        items: model('One side.'),
        minItems: 2,
        maxItems: 2,
        description: 'The two sides.',
      },
      Rounds: count('The most rounds, each of two requests. They can agree from the second on.'),
      Attempts: attempts('each request'),
    },
    required: ['Instructions', 'Models', 'Rounds'],
    policies: allPolicies,
    output:
      '`{ Agreed, Content, Positions, Rounds }`. `Positions` is in the order of `Models`, and `Content` is the first.',
  }),
  Scope: step({
    description: 'Gives steps a budget of their own, inside the budgets around them.',
    fields: {
      Budget: budget('What the steps may spend.'),
      Steps: entries('step', 'Their names stay readable after the Scope.'),
    },
    required: ['Budget', 'OnExhausted', 'Steps'],
    policies: allPolicies,
    output: 'The last output.',
  }),
};

export type StepKind = keyof typeof stepSchemas;
