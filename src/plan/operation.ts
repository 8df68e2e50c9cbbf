import type { Expression } from './expression.ts';
import type { JsonObject } from './json.ts';
import type { Node } from './node.ts';

export type Operation = ToolOperation | WorkflowOperation | AgentOperation | WaitOperation;

/** The time limit of a tool whose author and built-in set none. */
export const defaultTimeoutMs = 60_000;

interface Common {
  name: string;
  description?: string;
  /** The whole input, bound fields included. Checked before every call. */
  schema?: JsonObject;
  /** Input fields that the author sets and no model sees. */
  bind?: [string, Expression][];
}

export interface ToolOperation extends Common {
  kind: 'tool';
  locator: Locator;
  /** Checked against every result. */
  returns?: JsonObject;
  timeoutMs: number;
  /** Absent for an MCP or module tool whose author left it to the tool's own description. */
  idempotent?: boolean;
  /** Read with the call's input as `Feed`. True: a person confirms the call. */
  approval?: Expression;
  /** Origins that the author wrote out in `bind`. */
  origins?: string[];
  /** For a built-in that asks a model: the models to use when its input names none. */
  models?: string[];
}

export type Locator =
  | { kind: 'builtin'; name: string }
  | { kind: 'http'; url: string; method: string; headers: [string, HeaderValue][] }
  | { kind: 'mcp'; server: string; tool: string }
  | { kind: 'module'; name: string }
  | { kind: 'activity'; taskQueue: string; type: string };

export type HeaderValue = string | { secret: string; prefix: string };

/** The callee's first `New` trigger checks the input, and is what a model sees. */
export interface WorkflowOperation extends Common {
  kind: 'workflow';
  workflow: string;
}

/**
 * `body` runs with the input as its feed, in a conversation, name scope and region of its own; it still reads `Trigger`
 * and `Run`. A model calls an agent with `{ Task }`, and the agent gets that text.
 */
export interface AgentOperation extends Common {
  kind: 'agent';
  body: Node;
}

/** A question that a model may ask by calling it with `{ Question }`. */
export interface WaitOperation extends Common {
  kind: 'wait';
  answer: JsonObject;
  timeoutMs?: number;
}

/** What an MCP server or a tool module says of one of its tools. */
export interface ToolDescription {
  description?: string;
  schema?: JsonObject;
  idempotent: boolean;
}
