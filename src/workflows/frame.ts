import type { Conversation } from '../plan/conversation.ts';
import type { StepResult } from '../plan/expression.ts';
import type { Json } from '../plan/json.ts';
import type { Account } from './account.ts';
import type { Tries } from './calls/attempts.ts';

/**
 * The progress of one node, as plain data. To resume after a failed attempt or a continue-as-new, the interpreter
 * enters the tree again and each node goes on from its frame. A parent keeps what it needs of a finished child and
 * drops the child's frame, so frames exist only for work that is under way.
 */
export interface Frame {
  children?: Record<string, Frame>;
  /** The node's own progress. */
  state?: unknown;
  /** How many events have been emitted here, which makes their keys stable. */
  events?: number;
  /** For a step: `open` between its `step.started` and its end, `failed` after an end that may be followed by more. */
  step?: 'open' | 'failed';
  /** The `Clarification` that this step's blocked calls share. */
  asking?: string;
  tries?: Tries;
  names?: Names;
  conversation?: Conversation;
  account?: Account;
  region?: Account;
}

/** Keys carry a prefix, which keeps steps and variables apart and makes `__proto__` an ordinary name. */
export interface Names {
  [step: `step ${string}`]: StepResult;
  [variable: `variable ${string}`]: Json;
}

/** A node's state, made on first entry. */
export function stateOf<T>(frame: Frame, initial: () => T): T {
  frame.state ??= initial();
  return frame.state as T;
}

export function childFrame(frame: Frame, key: string | number): Frame {
  frame.children ??= {};
  frame.children[key] ??= {};
  return frame.children[key];
}

export function dropChild(frame: Frame, key: string | number): void {
  delete frame.children?.[key];
}
