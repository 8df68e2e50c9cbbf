import { ApplicationFailure, Context } from '@temporalio/activity';
import type { Batch } from '../plan/batch.ts';
import type { CallOrder, ModelOrder, Outcome, ToolRequest } from '../plan/call.ts';
import { type Failure, failureOf } from '../plan/failure.ts';
import type { Locator, ToolDescription } from '../plan/operation.ts';
import type { Plan } from '../plan/plan.ts';
import { Refusal } from '../plan/refusal.ts';
import type { OpenWait } from '../plan/wait.ts';
import { listAsWritten } from '../store/files.ts';
import { findOutcome, reuseId } from '../store/journal.ts';
import { getLatest } from '../store/versions.ts';
import { waitFingerprint } from '../store/waits.ts';
import { judgeAnswer, timeOutWait } from './answers.ts';
import { entryOf } from './call-journal.ts';
import { collectChild, startChild } from './children.ts';
import { settleForeign } from './foreign.ts';
import { readGuard, writeGuard } from './guards.ts';
import { callAlone, callTools } from './lanes.ts';
import { performModel } from './model-call.ts';
import { recordWith } from './recording.ts';
import { persist, type Services } from './services.ts';
import { performTool } from './tool-call.ts';
import { describeTool as describe } from './tools/run.ts';
import { redact } from './tools/secrets.ts';
import { endTurn, openTurn, orFailure } from './turns.ts';

const heartbeatMs = 1000;

/** Open runs' histories name these activities, so one is never renamed or removed. */
const activities = {
  openTurn,
  endTurn,
  judgeAnswer,
  timeOutWait,
  readGuard,
  writeGuard,
  startChild,
  collectChild,
  settleForeign,
  callTools,
  /** Serves the local activities that are named for their steps. */
  default: callTools,

  callTool(services: Services, order: CallOrder<ToolRequest>): Promise<Outcome> {
    return callAlone(services, order, ({ signal }) => performTool(services, order, signal));
  },

  callModel(services: Services, order: CallOrder<ModelOrder>): Promise<Outcome> {
    return callAlone(services, order, (attempt) => performModel(services, order, attempt));
  },

  /** Gives the time at which it began. */
  async record(services: Services, runId: string, batch: Batch): Promise<number> {
    const now = Date.now();
    return recordWith(services, runId, batch, async () => now);
  },

  readOutcome({ store }: Services, runId: string, id: string): Promise<Outcome | undefined> {
    return persist(() => findOutcome(store.db, runId, id));
  },

  recall(services: Services, order: CallOrder): Promise<Outcome | undefined> {
    return recordWith(services, order.run.id, undefined, async (tx, run) => {
      const outcome = await findOutcome(tx, run.id, reuseId(order.address), entryOf(order).fingerprint);
      await listAsWritten(tx, run.id, outcome?.files ?? []);
      return outcome;
    });
  },

  recallAnswer(
    { store }: Services,
    runId: string,
    address: string,
    asked: Omit<OpenWait, 'id' | 'step'>,
  ): Promise<Outcome | undefined> {
    return persist(() => findOutcome(store.db, runId, reuseId(address), waitFingerprint(asked)));
  },

  async describeTool(
    { toolbox, config }: Services,
    locator: Extract<Locator, { kind: 'mcp' | 'module' }>,
  ): Promise<ToolDescription | { failure: Failure }> {
    return redact(config, await describe(locator, toolbox).catch((error: unknown) => ({ failure: failureOf(error) })));
  },

  loadWorkflow({ store }: Services, ref: string): Promise<{ plan: Plan } | { failure: Failure }> {
    return orFailure(async () => ({ plan: (await getLatest(store.db, ref)).plan }));
  },
};

export type Activities = {
  [Name in keyof typeof activities]: (typeof activities)[Name] extends (services: Services, ...args: infer A) => infer R
    ? (...args: A) => R
    : never;
};

/** Each activity beats while it runs, so that a dead worker is noticed within seconds and a cancel gets through. */
export function createActivities(services: Services): Activities {
  const bound = Object.entries(activities).map(([name, activity]) => [
    name,
    async (...args: unknown[]): Promise<unknown> => {
      const context = Context.current();
      const beat = context.info.isLocal ? undefined : setInterval(() => context.heartbeat(), heartbeatMs);
      try {
        return await (activity as (services: Services, ...args: unknown[]) => Promise<unknown>)(services, ...args);
      } catch (error) {
        // The run has been deleted, which no retry changes.
        throw error instanceof Refusal ? ApplicationFailure.nonRetryable(error.message, error.code) : error;
      } finally {
        clearInterval(beat);
      }
    },
  ]);
  return Object.fromEntries(bound) as Activities;
}
