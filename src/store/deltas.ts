import type { ModelDelta } from '../plan/event.ts';
import type { Db } from './database.ts';
import { updateRun } from './store.ts';
import type { RunRow } from './tables.ts';

const keptMs = 5 * 60_000;

export interface StoredDelta {
  seq: number;
  after: number;
  delta: ModelDelta;
}

/** Passes streamed text to live readers in any process. */
export async function addDelta(tx: Db, run: RunRow, delta: ModelDelta): Promise<void> {
  await updateRun(tx, run, {});
  const row = { run_id: run.id, seq: run.stamp, after: run.seq, body: JSON.stringify(delta), created_at: Date.now() };
  await tx.insertInto('deltas').values(row).execute();
}

/** The deltas past `seq` that do not come before the event `event`. */
export async function deltasAfter(db: Db, runId: string, seq: number, event: number): Promise<StoredDelta[]> {
  const query = db.selectFrom('deltas').selectAll().where('run_id', '=', runId).where('seq', '>', seq);
  const rows = await query.where('after', '>=', event).orderBy('seq').execute();
  return rows.map((row) => ({ seq: row.seq, after: row.after, delta: JSON.parse(row.body) as ModelDelta }));
}

export async function dropOldDeltas(tx: Db): Promise<void> {
  const before = Date.now() - keptMs;
  await tx.deleteFrom('deltas').where('created_at', '<', before).execute();
}
