import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from '@temporalio/worker';
import { messageOf } from '../plan/failure.ts';
import type { Settings } from '../plan/limits.ts';
import { Refusal } from '../plan/refusal.ts';
import { hasEnded } from '../plan/run.ts';
import { childEndedSignal } from '../plan/turn.ts';
import { claimWait } from '../store/answers.ts';
import { dropExpired } from '../store/cache.ts';
import { closeTurn } from '../store/closing.ts';
import { dropOldDeltas } from '../store/deltas.ts';
import {
  condemn,
  dropOldUploads,
  giveUpOnHook,
  hooksUnderWay,
  idleEphemeral,
  oldestUnfinished,
  queuedBefore,
} from '../store/neglected.ts';
import { findRun, type Store } from '../store/store.ts';
import { overtakenWaits, undeliveredAnswers } from '../store/waits.ts';
import type { Executions } from '../temporal/executions.ts';

const sweepMs = 1000;
const visibilityMs = 3000;
const tidyMs = 60_000;
/** How long whoever began something has to finish it, before the sweeper does. */
const graceMs = 2000;
const hookGraceMs = 30_000;
/** Visibility lags behind the executions that it lists. */
const visibilityLagMs = 60_000;
const requestMs = 10_000;

/** Finishes what a crash left between the store and Temporal. Every worker has one, and all it does is safe to repeat. */
export class Sweeper {
  readonly #stopping = new AbortController();
  readonly #running: Promise<void>;
  /** What this sweeper has already seen to, and that only waits for a worker to get to it. */
  #seenTo = new Map<string, Set<string>>();
  #closedSince: number | undefined;
  #tidiedAt = 0;

  constructor(
    private readonly store: Store,
    private readonly executions: Executions,
    private readonly settings: Settings,
    private readonly logger: Logger,
  ) {
    this.#running = this.#run();
  }

  stop(): Promise<void> {
    this.#stopping.abort();
    return this.#running;
  }

  async #run(): Promise<void> {
    const { signal } = this.#stopping;
    const { client } = this.executions;
    const chores = [
      this.#startQueued,
      this.#deliverAnswers,
      this.#closeOvertaken,
      this.#closeTerminated,
      this.#deleteEphemeral,
      this.#forgetLostHooks,
      this.#tidy,
    ];
    while (await sleep(sweepMs, true, { signal }).catch(() => false)) {
      for (const chore of chores) {
        const work = (): Promise<void> => client.withDeadline(Date.now() + requestMs, () => chore.call(this));
        await client.withAbortSignal(signal, work).catch((error: unknown) => {
          // A refusal means that somebody else got there first.
          if (!signal.aborted && !(error instanceof Refusal)) this.logger.warn(`A sweep failed: ${messageOf(error)}`);
        });
      }
    }
  }

  /** Does `work` for each item that it has not yet succeeded for. */
  async #once<T>(
    chore: string,
    items: T[],
    keyOf: (item: T) => string,
    work: (item: T) => Promise<boolean>,
  ): Promise<void> {
    const before = this.#seenTo.get(chore);
    const seen = new Set(items.map(keyOf).filter((key) => before?.has(key)));
    this.#seenTo.set(chore, seen);
    for (const item of items) if (!seen.has(keyOf(item)) && (await work(item))) seen.add(keyOf(item));
  }

  async #startQueued(): Promise<void> {
    const queued = await queuedBefore(this.store.db, Date.now() - graceMs);
    await this.#once(
      'start',
      queued,
      ({ id, turn }) => `${turn} ${id}`,
      async ({ id }) => {
        const run = await findRun(this.store.db, id);
        return run?.status !== 'queued' || this.executions.start(run);
      },
    );
  }

  async #deliverAnswers(): Promise<void> {
    const answers = await undeliveredAnswers(this.store.db, Date.now() - graceMs);
    await this.#once(
      'answer',
      answers,
      ({ runId, wait }) => `${wait} ${runId}`,
      async ({ runId, ...claimed }) => {
        if (!(await this.executions.tell(runId, claimed))) await this.#closeIfGone(runId);
        return true;
      },
    );
  }

  async #closeOvertaken(): Promise<void> {
    for (const { run_id: runId, id: wait } of await overtakenWaits(this.store.db)) {
      await this.executions.tell(
        runId,
        await claimWait(this.store, { runId, wait, resolution: { late: true }, maxSize: 0 }),
      );
    }
  }

  async #closeTerminated(): Promise<void> {
    const now = Date.now();
    if (now - (this.#closedSince ?? 0) < visibilityMs) return;
    const oldest = await oldestUnfinished(this.store.db);
    if (oldest !== undefined) {
      const since = new Date((this.#closedSince ?? oldest) - visibilityLagMs).toISOString();
      const query = `TaskQueue = ${JSON.stringify(this.executions.taskQueue)} AND ExecutionStatus IN ("Terminated", "TimedOut") AND CloseTime > "${since}"`;
      for await (const { workflowId } of this.executions.client.workflow.list({ query }))
        await this.#closeIfGone(workflowId);
    }
    this.#closedSince = now;
  }

  async #closeIfGone(id: string): Promise<void> {
    const run = await findRun(this.store.db, id);
    if (!run || hasEnded(run.status)) return;
    const execution = await this.executions.describe(id);
    const isThisTurn = execution
      ? execution.execution === run.execution || execution.turn === run.turn
      : run.execution !== null;
    if (execution?.open || !isThisTurn) return;
    const message = `The turn's execution was ended from outside (${execution?.status.toLowerCase() ?? 'Temporal no longer has it'}).`;
    await closeTurn(this.store, run, execution?.status === 'TIMED_OUT' ? 'timeout' : 'cancelled', {
      code: 'terminated',
      message,
      step: null,
    });
    // A parent that misses this finds out at its own timeout, and one that is gone need not know.
    const { workflow } = this.executions.client;
    if (run.parent) await Promise.allSettled([workflow.getHandle(run.parent).signal(childEndedSignal, id)]);
  }

  async #deleteEphemeral(): Promise<void> {
    const since = Date.now() - this.settings.ceilings.EphemeralRuns;
    for (const id of await idleEphemeral(this.store.db, since)) {
      if (await condemn(this.store, id, since)) await this.executions.remove(this.store, id);
    }
  }

  async #forgetLostHooks(): Promise<void> {
    for (const { run_id: runId, id, started_at } of await hooksUnderWay(this.store.db)) {
      if (started_at > Date.now() - hookGraceMs || (await this.executions.describe(id))?.open) continue;
      await this.store.write((tx) => giveUpOnHook(tx, runId, id));
    }
  }

  async #tidy(): Promise<void> {
    if (Date.now() - this.#tidiedAt < tidyMs) return;
    this.#tidiedAt = Date.now();
    for (const drop of [dropExpired, dropOldDeltas, dropOldUploads]) await this.store.write(drop);
  }
}
