import { endedStatuses } from '../plan/run.ts';
import type { Db } from './database.ts';
import { uploadsOwner } from './files.ts';
import { condemned, type Store, writeRun } from './store.ts';
import type { RunRow } from './tables.ts';

/** What the sweeper looks for: things that whoever began them may have died before finishing. */

const uploadsKeptMs = 24 * 3_600_000;

export function queuedBefore(db: Db, time: number): Promise<Pick<RunRow, 'id' | 'turn'>[]> {
  const queued = db.selectFrom('runs').select(['id', 'turn']).where('status', '=', 'queued');
  return queued.where('updated_at', '<', time).where('execution', 'is', null).execute();
}

/** When the oldest run that has not ended was created. */
export async function oldestUnfinished(db: Db): Promise<number | undefined> {
  const query = db.selectFrom('runs').select((eb) => eb.fn.min('created_at').as('time'));
  const { time } = await query.where('status', 'in', ['queued', 'running', 'waiting']).executeTakeFirstOrThrow();
  return time ?? undefined;
}

export async function idleEphemeral(db: Db, time: number): Promise<string[]> {
  const rows = await db
    .selectFrom('runs')
    .select('id')
    .where((eb) => eb('ephemeral', '=', eb.lit(1)))
    // Wrapped so that the planner takes the small index of ephemeral runs, not that of statuses.
    .where((eb) => eb(eb.fn.coalesce('status', 'status'), 'in', ['created', ...endedStatuses]))
    .where('updated_at', '<', time)
    .limit(100)
    .execute();
  return rows.map((row) => row.id);
}

/** Marks an ephemeral run for deletion, unless it has moved since it was found idle. No turn is admitted after that. */
export function condemn(store: Store, id: string, idleSince: number): Promise<boolean> {
  return writeRun(store, id, async (tx, run) => {
    if (run.updated_at >= idleSince) return false;
    run.updated_at = condemned;
    await tx.updateTable('runs').set({ updated_at: condemned }).where('id', '=', id).execute();
    return true;
  });
}

export function hooksUnderWay(db: Db): Promise<{ run_id: string; id: string; started_at: number }[]> {
  const query = db.selectFrom('hooks').select(['run_id', 'id', 'started_at']);
  return query
    .where((eb) => eb('ended', '=', eb.lit(0)))
    .orderBy('started_at')
    .limit(100)
    .execute();
}

export async function giveUpOnHook(tx: Db, runId: string, id: string): Promise<void> {
  await tx.updateTable('hooks').set({ ended: 1 }).where('run_id', '=', runId).where('id', '=', id).execute();
}

export async function dropOldUploads(tx: Db): Promise<void> {
  const before = Date.now() - uploadsKeptMs;
  await tx.deleteFrom('files').where('run_id', '=', uploadsOwner).where('created_at', '<', before).execute();
}
