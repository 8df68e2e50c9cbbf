import type { Ask } from './ask.ts';
import type { Batch } from './batch.ts';
import type { Failure } from './failure.ts';
import type { FileInfo } from './file.ts';
import type { Json, JsonObject } from './json.ts';
import type { Message, ModelRequest, ReplyMessage } from './message.ts';
import type { SealedTemplate } from './node.ts';
import type { Locator } from './operation.ts';

/** What activities need to know of the run that they work for. */
export interface RunFacts {
  id: string;
  /** Idempotency keys derive from it. A rerun of a run that did not complete inherits it. */
  lineage: string;
  /** Whose memory the run uses. */
  memory: string;
  /** Set when that is not the run's alone. */
  sharesMemory: boolean;
  allowHosts: string[];
  /** What an ephemeral run computes is never cached, and a rehearsal has a cache of its own. */
  nature: 'ordinary' | 'ephemeral' | 'rehearsal';
}

/** One try of one call, as the interpreter hands it to an activity. */
export interface CallOrder<R extends CallRequest = CallRequest> {
  run: RunFacts;
  turn: number;
  address: string;
  /** Counts from 1 over the whole turn. */
  try: number;
  step?: string;
  /** The step of the run's own workflow that the call is under, which for a callee's call is not `step`. */
  ownStep?: string;
  /** The working time left in the budgets around the call. */
  timeLeftMs?: number;
  /** The call is a hook's, so it goes on after its turn has ended. */
  hook?: boolean;
  /** Events that ride along. */
  batch?: Batch;
  request: R;
}

export type CallRequest = ToolRequest | ModelOrder;

export interface ToolRequest {
  kind: 'tool';
  locator: Locator;
  input: Json;
  idempotent: boolean;
  timeoutMs: number;
  returns?: JsonObject;
  origins?: string[];
  sealed?: SealedTemplate<Json>[];
  /** What a built-in's requests go to, unless its input names other models. */
  models?: string[];
  resumed?: { state: Json; replies: { model: string; value: Json }[] };
}

export interface ModelOrder extends Omit<ModelRequest, 'messages'> {
  kind: 'model';
  head: string | null;
  /** Messages after the head. Unless `aside`, they are stored with the reply. */
  added: Message[];
  aside: boolean;
  /** Why the last reply was not accepted. */
  correction?: string;
}

export interface Outcome {
  /** When the call really ran, by the worker's clock. */
  startedAt: number;
  endedAt: number;
  /** Set unless the call failed. */
  value?: Json;
  /** If the value is large: its name in the store, by which events can refer to it. */
  hash?: string;
  failure?: Failure;
  /** How many times the call was lost with its worker before this. */
  lost?: number;
  warnings?: string[];
  files?: FileInfo[];
  /** A built-in needs these replies before it can give its value. */
  asking?: { asks: Ask[]; state: Json; concurrency: number };
  model?: ModelOutcome;
}

export interface ModelOutcome {
  usage: { model: string; input: number; output: number }[];
  failures: { model: string; failure: Failure }[];
  /** Set when a model replied, acceptably or not. */
  reply?: { model: string; scripted: boolean };
  /** Set when the reply was accepted. */
  message?: Omit<ReplyMessage, 'native'>;
  /** The conversation's new head, unless the request was an aside. */
  head?: string;
}

/** Calls that one activity makes together. Each gives its outcome, or null if it needs an activity of its own. */
export type GroupOutcome = (Outcome | null)[];

export function callId({ turn, address, try: n }: Pick<CallOrder, 'turn' | 'address' | 'try'>): string {
  return `${turn}:${address}:${n}`;
}

/** Whether sending a request twice does no harm. */
export function isRepeatable(request: CallRequest): boolean {
  return request.kind === 'model' || request.idempotent;
}
