import { Kysely, PostgresDialect, sql } from 'kysely';
import pg from 'pg';
import type { Database, Db } from './database.ts';
import { migrate } from './migrations.ts';
import type { Tables } from './tables.ts';

const migrationLock = 0x5374_6570;

export async function openPostgres(url: string): Promise<Database> {
  const pool = new pg.Pool({
    connectionString: url,
    max: 10,
    connectionTimeoutMillis: 5000,
    keepAlive: true,
    query_timeout: 30_000,
    // A paused process must not hold a run's row against the worker that takes over.
    idle_in_transaction_session_timeout: 5000,
  });
  // A connection that breaks fails its query, if it has one; with no listener it would end the process too.
  pool.on('error', () => {});
  pool.on('connect', (client) => client.on('error', () => {}));

  const db = new Kysely<Tables>({ dialect: new PostgresDialect({ pool }) });
  const write = <T>(work: (tx: Db) => Promise<T>): Promise<T> => db.transaction().execute(work);
  try {
    await write(async (tx) => {
      await sql`select pg_advisory_xact_lock(${migrationLock})`.execute(tx);
      await migrate(tx);
    });
  } catch (error) {
    await db.destroy();
    throw error;
  }
  return { db, locksRows: true, write, close: () => db.destroy() };
}
