import Sqlite from 'better-sqlite3';
import { Kysely, SqliteDialect } from 'kysely';
import { Memo } from '../plan/memo.ts';
import type { Database, Db } from './database.ts';
import { migrate } from './migrations.ts';
import type { Tables } from './tables.ts';

interface Job {
  work(tx: Db): Promise<unknown>;
  light: boolean;
  resolve(value: unknown): void;
  reject(error: unknown): void;
}

const statementsKept = 1000;
const gatherMs = 4;

export async function openSqlite(file: string): Promise<Database> {
  const sqlite = new Sqlite(file, { timeout: 15_000 });
  sqlite.pragma('journal_mode = wal');
  sqlite.pragma('synchronous = full');
  // What a deleted run held must not stay readable in free pages.
  sqlite.pragma('secure_delete = on');

  const statements = new Memo<Sqlite.Statement>(statementsKept);
  const prepare = (text: string): Sqlite.Statement => statements.get(text, () => sqlite.prepare(text));
  const db = new Kysely<Tables>({ dialect: new SqliteDialect({ database: { prepare, close: () => sqlite.close() } }) });

  let queue: Job[] = [];
  let isLight = false;
  let isCrowded = false;

  /** Writes that arrive together share one commit, and so one sync to disk; each is undone alone if it fails. */
  async function commit(tx: Db): Promise<void> {
    const jobs = queue;
    queue = [];
    const endings: (() => void)[] = [];
    isCrowded = jobs.length > 1;
    try {
      if (isLight !== jobs.every(({ light }) => light)) {
        isLight = !isLight;
        sqlite.exec(`pragma synchronous = ${isLight ? 'normal' : 'full'}`);
      }
      prepare('begin immediate').run();
      for (const job of jobs) {
        prepare('savepoint job').run();
        try {
          const value = await job.work(tx);
          endings.push(() => job.resolve(value));
        } catch (error) {
          prepare('rollback to job').run();
          endings.push(() => job.reject(error));
        }
        prepare('release job').run();
      }
      prepare('commit').run();
      for (const ending of endings) ending();
    } catch (error) {
      if (sqlite.inTransaction) prepare('rollback').run();
      for (const job of jobs) job.reject(error);
    }
  }

  function write<T>(work: (tx: Db) => Promise<T>, light = false): Promise<T> {
    return new Promise<T>((resolve, reject) => {
      if (queue.push({ work, light, resolve, reject }) > 1) return;
      const begin = (): void => {
        db.connection()
          .execute(commit)
          .catch((error: unknown) => {
            for (const job of queue.splice(0)) job.reject(error);
          });
      };
      // A sync to disk blocks the process, so while several runs are writing, a short wait for more of them pays.
      if (isCrowded) setTimeout(begin, gatherMs);
      else setImmediate(begin);
    });
  }

  await write(migrate);
  return { db, locksRows: false, write, close: () => db.destroy() };
}
