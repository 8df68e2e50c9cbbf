import { join } from 'node:path';
import type { SelectQueryBuilder } from 'kysely';
import { Refusal } from '../plan/refusal.ts';
import { Changes } from './changes.ts';
import type { Database, Db } from './database.ts';
import { type Rows, statement } from './statement.ts';
import type { RunRow, Tables } from './tables.ts';

interface RunWrite {
  work(tx: Db, run: RunRow): Promise<unknown>;
  light: boolean;
  resolve(value: unknown): void;
  reject(error: unknown): void;
}

export interface Store extends Database {
  readonly changes: Changes;
  /** By run, the writes that wait for the one under way. */
  readonly queued: Map<string, RunWrite[]>;
}

type Id = Pick<RunRow, 'id'>;

const runById = (db: Db, [{ id }]: Rows<Id>): SelectQueryBuilder<Tables, 'runs', RunRow> =>
  db.selectFrom('runs').selectAll().where('id', '=', id);
const selectRun = statement(runById);
const lockRun = statement((db, rows: Rows<Id>) => runById(db, rows).forUpdate());
const changeRun = statement((db, [{ id, ...values }]: Rows<Id & Partial<RunRow>>) =>
  db.updateTable('runs').set(values).where('id', '=', id),
);

/** Opens Postgres if there is a URL, else SQLite in the folder `home`, which must exist. */
export async function openStore({ database, home }: { database?: string; home: string }): Promise<Store> {
  const opened = database
    ? await (await import('./postgres.ts')).openPostgres(database)
    : await (await import('./sqlite.ts')).openSqlite(join(home, 'stepwell.db'));
  return { ...opened, changes: new Changes(opened.db), queued: new Map() };
}

/** The `updated_at` of a run that is about to be deleted. */
export const condemned = 0;

function noSuchRun(id: string): Refusal {
  return new Refusal('not_found', `There is no run ${JSON.stringify(id)}.`);
}

/**
 * Runs `work` in a transaction that has the run to itself. A run that does not exist is refused, so nothing is ever
 * written for one that has been deleted. `work` may be run again after a rollback.
 */
export function writeRun<T>(
  store: Store,
  id: string,
  work: (tx: Db, run: RunRow) => Promise<T>,
  light = false,
): Promise<T> {
  return new Promise<T>((resolve, reject) => {
    const queue = store.queued.get(id);
    if (queue) queue.push({ work, light, resolve, reject });
    else void drain(store, id, [{ work, light, resolve, reject }]);
  });
}

/** Writes to one run would take turns at its lock anyway, so those that have queued up share a transaction. */
async function drain(store: Store, id: string, queue: RunWrite[]): Promise<void> {
  store.queued.set(id, queue);
  while (queue.length) {
    // Lets the writes that are being made together arrive.
    await new Promise(setImmediate);
    const writes = queue.splice(0);
    await commit(store, id, writes).catch(async (error: unknown) => {
      if (writes.length === 1) return writes[0]?.reject(error);
      for (const write of writes) await commit(store, id, [write]).catch(write.reject);
    });
  }
  store.queued.delete(id);
}

async function commit(store: Store, id: string, writes: RunWrite[]): Promise<void> {
  const { endings, changed } = await store.write(
    async (tx) => {
      const [run] = await (store.locksRows ? lockRun : selectRun)(tx, [{ id }]);
      if (!run) throw noSuchRun(id);
      const { stamp } = run;
      const done: (() => void)[] = [];
      for (const { work, resolve } of writes) {
        // `deleteRun` leaves this mark for the writes behind it.
        if (run.stamp < 0) throw noSuchRun(id);
        // A caller that is given the row keeps it as its own write left it.
        const own = { ...run };
        const value = await work(tx, own);
        Object.assign(run, own);
        done.push(() => resolve(value));
      }
      return { endings: done, changed: run.stamp !== stamp };
    },
    writes.every(({ light }) => light),
  );
  if (changed) store.changes.announce(id);
  for (const ending of endings) ending();
}

/** Changes a run's row, and tells its live readers. `run` is kept up to date. */
export async function updateRun(tx: Db, run: RunRow, change: Partial<RunRow>): Promise<void> {
  if (run.updated_at === condemned) throw noSuchRun(run.id);
  // Setting a column rewrites its indexes, even to the value that it has.
  const changed = Object.entries(change).filter(
    ([name, value]) => value !== undefined && value !== run[name as keyof RunRow],
  );
  const values = { ...Object.fromEntries(changed), stamp: run.stamp + 1, updated_at: Date.now() };
  Object.assign(run, values);
  await changeRun(tx, [{ id: run.id, ...values }]);
}

export async function findRun(db: Db, id: string): Promise<RunRow | undefined> {
  return id.includes('\0') ? undefined : (await selectRun(db, [{ id }]))[0];
}

export async function getRun(db: Db, id: string): Promise<RunRow> {
  const run = await findRun(db, id);
  if (!run) throw noSuchRun(id);
  return run;
}
