import type { Json } from './json.ts';
import type { Counter } from './limits.ts';
import type { EndedStatus, RunError, Usage } from './run.ts';
import type { OpenWait } from './wait.ts';

export interface Exhaustion {
  /** A budget's counter, `Attempts`, `Timeout`, or the name of a ceiling. */
  counter: Counter | string;
  limit: number;
  spent: number;
  /** The policy that applies; null if there is none. */
  policy: 'BestEffort' | 'Wait' | 'Return' | null;
  /** For `Attempts`: why the last one failed. */
  error?: RunError;
}

/** Ties an event to one try of a call. */
interface OfCall {
  call: string;
  attempt: number;
  ms: number;
}

export type EventBody =
  | { type: 'turn.started'; trigger: string; input: Json }
  | { type: 'turn.attempt_failed'; attempt: number; error: RunError }
  | { type: 'turn.attempt_lost'; attempt: number; stalledMs: number }
  | { type: 'turn.ended'; status: EndedStatus; output: Json; partial: boolean; error: RunError | null; usage: Usage }
  | { type: 'step.started'; kind: string }
  | { type: 'step.completed'; output: Json }
  | { type: 'step.skipped'; output: Json }
  | { type: 'step.failed'; error: RunError }
  | ({ type: 'step.exhausted' } & Exhaustion)
  | ({ type: 'limit.exhausted' } & Exhaustion)
  | ({ type: 'call.completed'; operation: string; input: Json; reused?: boolean } & OfCall)
  | ({ type: 'call.failed'; operation: string; input: Json; error: RunError } & OfCall)
  | ({ type: 'model.replied'; model: string; tokens: number; scripted?: boolean; reused?: boolean } & OfCall)
  | ({ type: 'model.failed'; model: string | null; error: RunError } & OfCall)
  | { type: 'wait.raised'; wait: OpenWait }
  | { type: 'wait.answered'; wait: string; outcome: 'answered' | 'declined' | 'timeout' | 'withdrawn'; value?: Json }
  | { type: 'wait.refused'; wait: string | null; reason: string }
  /** Only in an evaluation, which checks the routing even of a review that asks nobody. */
  | { type: 'review.routed'; review: Json }
  | { type: 'guard.hit'; key: Json }
  | { type: 'hook.completed'; hook: string; output: Json }
  | { type: 'hook.failed'; hook: string; error: RunError }
  | { type: 'warning'; message: string };

export interface EventPlace {
  /** ISO 8601. */
  time: string;
  turn: number;
  step?: string;
  /** Where in the turn: tells the passes of a loop apart. A step's address starts with those of the steps around it. */
  address?: string;
  /** The called workflow or the hook that the step belongs to; absent for the run's own steps. */
  within?: string;
}

export type RunEvent = { seq: number } & EventPlace & EventBody;

/** Streamed text, for live readers only. A higher `attempt` replaces the text of the same `address`. */
export interface ModelDelta {
  type: 'model.delta';
  turn: number;
  step?: string;
  address: string;
  attempt: number;
  text: string;
}
