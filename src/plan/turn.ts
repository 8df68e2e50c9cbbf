import type { RunFacts } from './call.ts';
import type { StoredConversation } from './conversation.ts';
import type { FileInfo } from './file.ts';
import type { Json } from './json.ts';
import type { Settings } from './limits.ts';
import type { Plan } from './plan.ts';
import type { Rehearsal } from './run.ts';
import type { Resolution } from './wait.ts';

/** The second argument of a turn's execution. A plain Temporal client gives none. */
export interface TurnStart {
  /** The turn that a client has already admitted to the store. */
  turn?: number;
  /** The `Schedule` trigger that fired. */
  schedule?: string;
}

/** All that a turn pins when it opens. It never changes after that. */
export interface Opening {
  run: RunFacts;
  turn: number;
  workflow: string;
  version: string;
  /** The run's own plan and those of its callees, by the name or id that refers to them. */
  plans: Record<string, Plan>;
  /** Changes when the version of any callee does. */
  calleeVersions: string;
  settings: Settings;
  trigger: string;
  input: Json;
  /** The run's first request, and the output of the turn before. */
  first: Json;
  previous: Json;
  conversation: StoredConversation;
  rehearsal?: Rehearsal;
  /** For a rerun: the addresses at which the first run's outcomes may be reused. */
  reusable: string[];
  /** Whether each operation's calls were quick in the last turn of this version that the worker ended. */
  quick: Record<string, boolean>;
  /** The Workflow Id of the turn or hook that waits for this run to end. */
  parent?: string;
  /** Continues as new after this many calls, however short the history. */
  handOverAfter?: number;
}

/** Sent by anyone: `{ wait, value }` or `{ wait, decline: true }`. The interpreter has the store judge it. */
export const answerSignal = 'answer';

/** Sent by a client or the sweeper, once the store has accepted an answer. */
export const claimedSignal = 'claimed';
export interface Claimed {
  wait: string;
  resolution: Resolution;
}

/** Sent to a parent, with the id of a child run that has ended. */
export const childEndedSignal = 'childEnded';

/** What a child gives its step: its output, or the news that it has started if nobody waits for it. */
export interface ChildResult {
  output: Json;
  files: FileInfo[];
}

export const searchAttributes = {
  workflow: 'StepwellWorkflow',
  version: 'StepwellVersion',
  status: 'StepwellStatus',
} as const;

/** A payload with this metadata key is never moved to the store. */
export const inlineMarker = 'stepwell-inline';

export function hookWorkflowId(runId: string, turn: number, name: string): string {
  return `${runId}/hook/${turn}/${name}`;
}

export function runIdOf(workflowId: string): string {
  return workflowId.replace(/\/hook\/\d+\/[^/]+$/, '');
}
