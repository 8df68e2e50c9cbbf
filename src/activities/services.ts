import { setTimeout as sleep } from 'node:timers/promises';
import { Context } from '@temporalio/activity';
import type { Config } from '../config/config.ts';
import type { Batch } from '../plan/batch.ts';
import type { CallOrder, Outcome } from '../plan/call.ts';
import { FailureError, messageOf } from '../plan/failure.ts';
import type { Memo } from '../plan/memo.ts';
import { Refusal } from '../plan/refusal.ts';
import type { RunSummary } from '../plan/run.ts';
import type { Opening } from '../plan/turn.ts';
import type { Store } from '../store/store.ts';
import type { Executions } from '../temporal/executions.ts';
import type { Toolbox } from './tools/toolbox.ts';

/** What a worker gives its activities. */
export interface Services {
  config: Config;
  store: Store;
  toolbox: Toolbox;
  executions: Executions;
  /** The calls that have outlasted their activity on this worker, by run and id. */
  lingering: Map<string, Promise<Outcome>>;
  /** How many activities the worker runs at once. */
  slots: number;
  /** By version, which operations were quick in the last turn that ended here. */
  quick: Memo<Opening['quick']>;
  observer?: Observer;
  /** Makes turns continue as new after this many calls. */
  handOverAfter?: number;
}

/** Hears of a worker's work as it happens, for metrics and logs. */
export interface Observer {
  /** A call was made by this worker. `queuedMs` is how long it waited for one. */
  called(order: CallOrder, outcome: Outcome, queuedMs: number): void;
  /** The store took these events, none of which it had before. */
  recorded(run: Pick<RunSummary, 'id'> & { workflow: string }, events: Batch['events']): void;
}

const longestPauseMs = 2000;
const patienceMs = 10 * 60_000;

/** Outlasts a database outage. An activity that gave up at once would lose a result that it has already paid for. */
export async function persist<T>(work: () => Promise<T>): Promise<T> {
  const deadline = Date.now() + patienceMs;
  for (let pauseMs = 50; ; pauseMs = Math.min(longestPauseMs, pauseMs * 2)) {
    try {
      return await work();
    } catch (error) {
      if (error instanceof Refusal || error instanceof FailureError || Date.now() > deadline) throw error;
      const activity = Context.current();
      if (activity.cancellationDetails?.workerShutdown) throw error;
      activity.log.warn(`The store could not be reached: ${messageOf(error)}`);
      await sleep(pauseMs);
    }
  }
}
