import type { Expression } from './expression.ts';
import type { Json, JsonObject } from './json.ts';
import type { Budget, Policy } from './limits.ts';
import type { Node } from './node.ts';
import type { Operation } from './operation.ts';

/** A compiled workflow: plain JSON, immutable, and named by the hash of its content. */
export interface Plan {
  name: string;
  description?: string;
  /** For display. The interpreter never reads it. */
  format: 'conversation' | 'pipeline';
  /** The author's own semantic version, which must rise with each push. */
  release?: string;
  /** `disabled`: nothing may start it. `manual`: starts through the HTTP API and MCP are refused. */
  access: 'open' | 'manual' | 'disabled';
  triggers: Trigger[];
  /** How an uploaded file stands in the input: `{ fileId, filename }` or `{ $file }`. */
  fileForm: 'fileId' | '$file';
  operations: Record<string, Operation>;
  /** Fed the request. Its output is the workflow's. */
  body: Node;
  outputSchema?: JsonObject;
  /** Shapes the output when `BestEffort` ends the turn, with the last completed output as `Feed` (null if none). */
  salvage?: Expression;
  limit?: { budget: Budget; policy: Policy };
  /** A turn has one attempt, no duration ceiling and no lost-turn check, and each call is a region of its own. */
  singleAttempt: boolean;
  hooks: Hook[];
  memory?: Expression;
  ephemeral: boolean;
  /** The workflows that it names outright, by name or id. */
  callees: string[];
  /** Every model choice that it cannot run without. */
  models: string[][];
}

/** In a schema, `format: file` marks an upload; such a schema takes an object. */
export type Trigger =
  | { kind: 'New' | 'Continue'; name: string; schema?: JsonObject }
  | { kind: 'Schedule'; name: string; cron: string; timeZone: string; input: Json };

/** `when` and `body` are fed the event. */
export interface Hook {
  name: string;
  on: 'TurnCompleted' | 'TurnFailed' | 'WaitRaised';
  when?: Expression;
  body: Node;
  budget?: Budget;
}
