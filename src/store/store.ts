import { join } from 'node:path';
import { Refusal } from '../plan/refusal.ts';
import { Changes } from './changes.ts';
import type { Database, Db } from './database.ts';
import type { RunRow } from './tables.ts';

export interface Store extends Database {
  readonly changes: Changes;
}

/** Opens Postgres if there is a URL, else SQLite in the folder `home`, which must exist. */
export async function openStore({ database, home }: { database?: string; home: string }): Promise<Store> {
  const opened = database
    ? await (await import('./postgres.ts')).openPostgres(database)
    : await (await import('./sqlite.ts')).openSqlite(join(home, 'stepwell.db'));
  return { ...opened, changes: new Changes(opened.db) };
}

export function noSuchRun(id: string): Refusal {
  return new Refusal('not_found', `There is no run ${JSON.stringify(id)}.`);
}

/**
 * Runs `work` in a transaction that has the run to itself. A run that does not exist is refused, so nothing is ever
 * written for one that has been deleted.
 */
export async function writeRun<T>(store: Store, id: string, work: (tx: Db, run: RunRow) => Promise<T>): Promise<T> {
  let changed = false;
  const result = await store.write(async (tx) => {
    const query = tx.selectFrom('runs').selectAll().where('id', '=', id);
    const run = await (store.locksRows ? query.forUpdate() : query).executeTakeFirst();
    if (!run) throw noSuchRun(id);
    const { stamp } = run;
    const value = await work(tx, run);
    changed = run.stamp !== stamp;
    return value;
  });
  if (changed) store.changes.announce(id);
  return result;
}

/** Changes a run's row, and tells its live readers. `run` is kept up to date. */
export async function updateRun(tx: Db, run: RunRow, change: Partial<RunRow>): Promise<void> {
  const values = { ...change, stamp: run.stamp + 1, updated_at: Date.now() };
  Object.assign(run, values);
  await tx.updateTable('runs').set(values).where('id', '=', run.id).execute();
}

export async function findRun(db: Db, id: string): Promise<RunRow | undefined> {
  return id.includes('\0') ? undefined : db.selectFrom('runs').selectAll().where('id', '=', id).executeTakeFirst();
}

export async function getRun(db: Db, id: string): Promise<RunRow> {
  const run = await findRun(db, id);
  if (!run) throw noSuchRun(id);
  return run;
}
