import type { Json, JsonObject } from './json.ts';

export type WaitKind = 'Question' | 'Approval' | 'Clarification' | 'Interrupted' | 'Review';

export interface OpenWait {
  id: string;
  kind: WaitKind;
  step: string | null;
  question: string;
  /** What the answer must match. */
  schema: JsonObject;
  /** Shown with the question. */
  input: Json;
}

/** What a person can send. */
export type Answer = { value: Json } | { decline: true };

/** Every way in which a wait can be closed. `late` says that an interrupted call's real result has arrived. */
export type Resolution = Answer | { timeout: true } | { late: true };
