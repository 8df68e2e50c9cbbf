import type { EventBody, EventPlace } from './event.ts';
import type { Json } from './json.ts';
import type { Budget } from './limits.ts';
import type { Usage } from './run.ts';

/** An event with a key that is the same however often it is sent, so that the store keeps it once. */
export interface KeyedEvent {
  key: string;
  event: EventPlace & EventBody;
  /** Stands for the event's `output`, if that is a call's value which the store already has. */
  outputHash?: string;
  /** Or the key of an earlier event of the batch that has the same `output`. */
  outputOf?: string;
  /** For `wait.raised`: how the answer is journalled, so that a rerun finds it. */
  journal?: { call: string; address: string; ownStep?: string };
}

/** What the interpreter tells the store. A batch starts at the first event not known to be stored, so order holds. */
export interface Batch {
  turn: number;
  events: KeyedEvent[];
  /** Absent for a hook, which has no say in its run's state. */
  state?: {
    /** Rises with each batch of a turn, so that one that arrives late changes nothing. */
    revision: number;
    /** Nothing is under way but waits. */
    waiting: boolean;
    usage: Usage;
    budget: Budget | null;
  };
  /** The workflow ids of hooks that have been started, and of those that have ended. */
  hooks?: { started?: string[]; ended?: string[] };
}

export function outputIn({ event }: KeyedEvent): Json {
  return 'output' in event ? event.output : null;
}
