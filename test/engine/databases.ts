import { afterAll, describe, onTestFinished } from 'vitest';
import { openStore } from '../../src/store/store.ts';
import { noPostgres, startPostgres } from '../support/postgres.ts';

/** Runs the same tests on SQLite and on Postgres. `define` gets a function that gives the `Database` setting. */
export function onBothDatabases(define) {
  describe('on SQLite', () => define(async () => undefined));
  describe.skipIf(noPostgres)('on Postgres', () => {
    let postgres = null;
    // Registered first, so it runs after the hooks that close connections.
    afterAll(() => postgres?.close());
    define(async () => {
      postgres ??= await startPostgres();
      return postgres.newDatabase();
    });
  });
}

export async function storeOf({ config }) {
  const store = await openStore(config);
  onTestFinished(() => store.close());
  return store;
}

/** The names of the tables in which some row holds one of the texts. */
export async function tablesHolding(sw, ...texts) {
  const { db } = await storeOf(sw);
  const found = [];
  for (const { name } of await db.introspection.getTables()) {
    const cells = (await db.selectFrom(name).selectAll().execute()).flatMap(Object.values).join();
    if (texts.some((text) => cells.includes(text))) found.push(name);
  }
  return found;
}
