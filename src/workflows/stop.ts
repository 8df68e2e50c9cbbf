import { isCancellation } from '@temporalio/workflow';
import { type Failure, FailureError, messageOf } from '../plan/failure.ts';
import type { Json } from '../plan/json.ts';
import type { EndedStatus } from '../plan/run.ts';

export type Reason =
  /** Work failed. Attempts and step policies may take it from here. The step at `recordedBy` has recorded running out. */
  | { kind: 'failed'; recordedBy?: string }
  /** A budget ran out, and only the node at the address `owner` may deal with it. */
  | { kind: 'exhausted'; owner: string; declined?: boolean }
  /** A branch gave up because another one stopped. */
  | { kind: 'halted' }
  /** The turn is over, whatever its policies say. */
  | { kind: 'ended'; status: EndedStatus };

/** Unwinds the tree. */
export class Stop {
  /** The best result reached in the work that has been left so far. */
  best: Json | undefined;

  constructor(
    readonly reason: Reason,
    readonly failure: Failure,
  ) {}
}

/** Unwinds to the nearest loop or item. */
export class Exit {
  constructor(readonly value: Json) {}
}

/** A failure that another try cannot change. */
export function failed(code: string, message: string): Stop {
  return new Stop({ kind: 'failed' }, { code, message, retryable: false });
}

export function ended(status: EndedStatus, code: string, message: string): Stop {
  return new Stop({ kind: 'ended', status }, { code, message, retryable: false });
}

/** Reads whatever was thrown as a `Stop`, so that nothing ever fails the workflow task. An `Exit` passes through. */
export function toStop(error: unknown): Stop {
  if (error instanceof Exit) throw error;
  if (error instanceof Stop) return error;
  if (error instanceof FailureError) return new Stop({ kind: 'failed' }, { ...error.failure });
  if (isCancellation(error)) return ended('cancelled', 'cancelled', 'The run was cancelled.');
  return ended('failed', 'internal_error', messageOf(error instanceof Error && error.cause ? error.cause : error));
}

/** Lets a node that runs branches at once tell some of them to give up at their next pause. */
export class Halt {
  #halted = false;

  constructor(private readonly outer?: Halt) {}

  get halted(): boolean {
    return this.#halted || (this.outer?.halted ?? false);
  }

  halt(): void {
    this.#halted = true;
  }

  check(): void {
    if (!this.halted) return;
    throw new Stop({ kind: 'halted' }, { code: 'stopped', message: 'Other work stopped first.', retryable: true });
  }
}
