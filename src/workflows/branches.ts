import type { Failure } from '../plan/failure.ts';
import type { Json } from '../plan/json.ts';
import { recordFailure } from './calls/attempts.ts';
import { type Context, markPartial } from './context.ts';
import { dropChild } from './frame.ts';
import { ReadyQueue } from './ready-queue.ts';
import { Halt, Stop, toStop } from './stop.ts';
import { withdraw } from './waits.ts';

/** The progress of branches that run at once, as plain data. */
export interface Progress {
  /** Outputs by index, in pages: a full page never changes, so the store keeps it once over many continue-as-news. */
  pages: Record<number, Record<number, Json>>;
  /** The first failure in order, while the branches before it finish. */
  failure?: { index: number; failure: Failure };
}

export interface Branches {
  count: number;
  concurrency: number;
  progress: Progress;
  /** The context of a branch, whose frame must be the child of that index. */
  enter(index: number): Context;
  run(index: number, context: Context): Promise<Json>;
  /** The earlier branches that must finish first. */
  after?(index: number): number[];
  /** A failure halts only the branches after it. */
  ordered?: boolean;
  /** What a branch that failed gives; without it, a failure stops them all. */
  recover?(index: number, stop: Stop, context: Context): Json;
}

const pageSize = 256;

function outputAt({ pages }: Progress, index: number): Json | undefined {
  return pages[Math.floor(index / pageSize)]?.[index % pageSize];
}

export function outputs(progress: Progress, count: number): Json[] {
  return Array.from({ length: count }, (_, index) => outputAt(progress, index) ?? null);
}

/** `BestEffort` for branches: one that fails gives null. */
export function tolerate(_index: number, stop: Stop, context: Context): Json {
  recordFailure(context, stop);
  markPartial(context);
  return null;
}

/** Which of two stops to report: one that ends more, then one that no retry can mend. */
function gravity({ reason, failure }: Stop): number {
  if (reason.kind === 'failed') return failure.retryable ? 1 : 3;
  return { halted: 0, exhausted: 2, ended: 4 }[reason.kind];
}

/** Runs the branches that have not finished. After a stop, it lets the calls in flight come back before it throws. */
export async function runBranches(context: Context, branches: Branches): Promise<Json[]> {
  const { count, concurrency, progress, ordered } = branches;
  const running = new Map<number, Halt>();
  const isDone = (index: number): boolean => outputAt(progress, index) !== undefined;
  const queue = new ReadyQueue(count, isDone, branches.after);
  let worst: { index: number; stop: Stop } | undefined;
  let wake = (): void => {};

  function stopped(index: number, stop: Stop): void {
    const inOrder = ordered && stop.reason.kind === 'failed';
    if (inOrder && index < (progress.failure?.index ?? count)) {
      progress.failure = { index, failure: stop.failure };
    }
    if (ordered && stop.reason.kind === 'halted' && !context.halt.halted) return;
    const graver = !worst || (gravity(stop) - gravity(worst.stop) || worst.index - index) > 0;
    if (!inOrder && graver) worst = { index, stop };
    for (const [other, halt] of running) if (!inOrder || other > index) halt.halt();
  }

  async function work(index: number, halt: Halt): Promise<void> {
    const inner = { ...branches.enter(index), halt };
    try {
      const output = await branches.run(index, inner).catch((error: unknown) => {
        const stop = toStop(error);
        if (stop.reason.kind !== 'failed' || !branches.recover) throw stop;
        withdraw(context.turn, inner.address);
        return branches.recover(index, stop, inner);
      });
      const page = Math.floor(index / pageSize);
      progress.pages[page] ??= {};
      progress.pages[page][index % pageSize] = output;
      dropChild(context.frame, index);
      queue.finish(index);
    } catch (error) {
      stopped(index, toStop(error));
    }
    running.delete(index);
    wake();
  }

  for (;;) {
    while (!worst && running.size < concurrency) {
      const index = queue.take(progress.failure?.index ?? count);
      if (index === undefined) break;
      const halt = new Halt(context.halt);
      running.set(index, halt);
      void work(index, halt);
    }
    if (running.size === 0) break;
    await new Promise<void>((resolve) => {
      wake = resolve;
    });
  }

  const first = progress.failure;
  progress.failure = undefined;
  if (worst && (!first || worst.stop.reason.kind === 'ended')) throw worst.stop;
  if (first) throw new Stop({ kind: 'failed' }, first.failure);
  return outputs(progress, count);
}
