import type { Expression } from './expression.ts';
import type { JsonObject } from './json.ts';
import type { Budget, Policy } from './limits.ts';

/**
 * The compiled tree. Every node takes a feed and gives an output.
 *
 * Names (steps and variables) live in the nearest *name scope*: a workflow, an agent's task, a hook, a loop's pass or
 * an item's pass. Reads see the enclosing name scopes of the same workflow too.
 */
export type Node =
  | Block
  | Graph
  | Value
  | Call
  | ModelCall
  | ChosenCalls
  | Say
  | Choose
  | Each
  | Loop
  | Scope
  | Wait
  | Sleep
  | Exit
  | Fail
  | Invoke
  | Cache;

interface Common {
  /** Makes the node an authored step, which emits step events and is readable by name. */
  step?: Step;
  /** Binds the output to a variable. Names that the compiler invents start with `$`. */
  as?: string;
}

export interface Step {
  /** Unique in its workflow. A step with no name gets `<Kind>#<n>`, counting the steps of that kind. */
  name: string;
  /** As the author wrote it: `ModelCall`, `ai.extract`. */
  type: string;
  description?: string;
  /** False: the step is skipped, the feed passes on and its name reads null. */
  when?: Expression;
  /** Read with the output as `Feed`. True: the step keeps its output and is marked skipped. */
  vacant?: Expression;
  /** Applies to each call below this node, down to the next authored step. One try if absent. */
  attempts?: Attempts;
  /** For this step's attempts and its loop's rounds. `Return` covers every failure below the node. */
  policy?: Policy;
}

export interface Attempts {
  max: number;
  /** No try starts later than this after the first. */
  withinMs?: number;
  /** A failure that has an HTTP status is retried only if it is one of these. */
  statuses?: number[];
}

/** Runs nodes in order, each fed the output of the one before. Gives the last output, or the feed if it is empty. */
export interface Block extends Common {
  kind: 'block';
  nodes: Node[];
}

/** Runs members at once, each with the same feed, and gives their outputs by key. */
export interface Graph extends Common {
  kind: 'graph';
  /** `after` holds indexes of earlier members. Keys are unique. */
  members: { key: string; node: Node; after: number[] }[];
  concurrency: number;
  /** After a failure, members listed before it still run, so that the first failure in the list is the one reported. */
  ordered?: boolean;
  /** A member that fails gives null, and the others go on. */
  tolerant?: boolean;
}

export interface Value extends Common {
  kind: 'value';
  value: Expression;
}

/** Calls one of the plan's operations, of any kind: binds, checks and approves the input, then makes its attempts. */
export interface Call extends Common {
  kind: 'call';
  operation: string;
  input: Expression;
  /** Origins, such as `https://example.com`, that the author wrote out in this call's input. */
  origins?: string[];
  /** Parts of the input that name secrets, and so are rendered only inside the activity. */
  sealed?: SealedTemplate<Expression>[];
  /** An agent keeps the conversation of this name from one pass of the nearest loop to the next. */
  thread?: string;
}

export interface SealedTemplate<Variables> {
  /** Where the rendered value goes in the input. */
  path: (string | number)[];
  source: string;
  /** The template's variables; the activity adds `secrets` to its `env`. */
  scope: Variables;
  secrets: string[];
}

/**
 * One model request. Gives the object of `schema`, else `{ Content, ToolCalls }`. With both a schema and offered
 * operations, a reply that calls operations gives the latter.
 */
export interface ModelCall extends Common {
  kind: 'model';
  /** Aliases or `provider/id` entries, in failover order. */
  models: string[];
  /** The whole system prompt, as text. */
  instructions?: Expression;
  /** Added as a user message. */
  prompt?: Expression;
  /** Names of the plan's operations. */
  offer?: string[];
  /** True: offer nothing this time. */
  withhold?: Expression;
  schema?: JsonObject;
  temperature?: number;
  maxTokens?: number;
  /** The model reads the conversation, but neither the prompt nor the reply joins it. */
  aside?: boolean;
}

/** Runs the calls of the model's last reply that have not run. Gives `[{ Id, Operation, Result or Error }]`. */
export interface ChosenCalls extends Common {
  kind: 'chosen';
  concurrency: number;
}

/** Adds `value` to the conversation and passes the feed on. */
export interface Say extends Common {
  kind: 'say';
  /**
   * `request`: a user message; text as it is, an object as its `Prompt` and then its other fields.
   * `results`: tool results if the value is that of the model's calls, else labelled data.
   */
  role: 'request' | 'results';
  value: Expression;
  label?: string;
}

/** Runs the first case whose condition is true, else `otherwise`, else gives the feed. */
export interface Choose extends Common {
  kind: 'choose';
  cases: { when: Expression; node: Node }[];
  otherwise?: Node;
}

/**
 * Runs `body` for each item, fed the item, and gives a list in item order. A pass has its own name scope, copy of the
 * conversation and region for the `Rounds` ceiling.
 */
export interface Each extends Common {
  kind: 'each';
  items: Expression;
  /** Variables that hold the item, and those that hold its index. */
  item: string[];
  index: string[];
  concurrency: number;
  body: Node;
  /** A pass that fails gives null, and the others go on. */
  tolerant?: boolean;
  /** A whole pass counts as one attempt of the step, so that a `Wait` policy can grant it another. */
  retried?: boolean;
  /** The steps of each finished pass become readable after this node, the last pass winning. */
  leaks?: boolean;
}

/** Runs `body` up to `rounds` times, with `Round` counting from 1. Gives the last pass's output or an exit's value. */
export interface Loop extends Common {
  kind: 'loop';
  /** The `Passes` ceiling if absent. */
  rounds?: number;
  /** Read before each pass. Still true after the last round is exhaustion. */
  while?: Expression;
  /** Using every round without an exit is exhaustion. */
  mustExit?: boolean;
  delayMs?: number;
  body: Node;
  /** Every pass gets the loop's own feed, not the output of the pass before. */
  fixedFeed?: boolean;
  /** Variables for the next pass, read at the end of each pass with its output as `Feed`. Null in the first. */
  carry?: Record<string, Expression>;
  /** Read like `carry`. `BestEffort` keeps the value with the highest score, the later on a tie. */
  best?: { value: Expression; score?: Expression };
}

export interface Scope extends Common {
  kind: 'scope';
  budget: Budget;
  /** Covers the budget alone. */
  policy: Policy;
  body: Node;
}

/** Asks a person and gives the answer. A decline fails it; a timeout exhausts its step. */
export interface Wait extends Common {
  kind: 'wait';
  wait: 'Question' | 'Review';
  question: Expression;
  schema: JsonObject;
  input?: Expression;
  timeoutMs?: number;
}

/** Passes the feed on after `ms` milliseconds. */
export interface Sleep extends Common {
  kind: 'sleep';
  ms: Expression;
}

/** Ends the nearest loop, or the nearest item's pass, with `value`. */
export interface Exit extends Common {
  kind: 'exit';
  value: Expression;
}

/** Fails with the code `workflow_rejected`. */
export interface Fail extends Common {
  kind: 'fail';
  message: Expression;
  status: number;
}

/**
 * Runs the workflow that `workflow` names, refusing input keys that it does not declare. Gives the keys of its output,
 * plus `files`.
 */
export interface Invoke extends Common {
  kind: 'invoke';
  workflow: Expression;
  input: Expression;
  /** Runs it as a run of its own. Without waiting, gives `{ runId, workflow, status }`. */
  child?: { wait: boolean; timeoutMs: number; tags: string[] };
}

/** Gives the output, the names and the messages that `body` gave in any earlier run with the same key. */
export interface Cache extends Common {
  kind: 'cache';
  key: Expression;
  /** A hash of all that defines the body: its instructions, models and operations included. */
  identity: string;
  /** The `GuardCache` ceiling if absent. */
  ttlMs?: number;
  body: Node;
}
