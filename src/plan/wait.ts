import { isObject, type Json, type JsonObject } from './json.ts';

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

/** What the `Result` of an `Interrupted` wait must match, given the wait's schema. Empty if its tool has no `Returns`. */
export function resultSchemaOf({ properties }: JsonObject): JsonObject {
  const { $id: _, ...returns } = isObject(properties) && isObject(properties.Result) ? properties.Result : {};
  return returns;
}

/** What a person can send. */
export type Answer = { value: Json } | { decline: true };

/** Every way in which a wait can be closed. `late` says that an interrupted call's real result has arrived. */
export type Resolution = Answer | { timeout: true } | { late: true };
