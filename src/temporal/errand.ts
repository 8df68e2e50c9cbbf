import type { Claimed } from '../plan/turn.ts';
import type { RunRow } from '../store/tables.ts';
import type { Executions } from './executions.ts';

/** News for Temporal that the store already has: a queued turn, or an accepted answer. */
export type Errand = { queued: RunRow } | { runId: string; claimed: Claimed };

const limitMs = 4000;

/** False if Temporal did not take it. A worker's sweeper then does it again. */
export function runErrand(executions: Executions, errand: Errand): Promise<boolean> {
  const work = (): Promise<boolean> =>
    'queued' in errand ? executions.start(errand.queued) : executions.tell(errand.runId, errand.claimed);
  return executions.client.withDeadline(Date.now() + limitMs, work).catch(() => false);
}
