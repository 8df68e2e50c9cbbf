import type { Db } from './database.ts';
import { privateMemory } from './memory.ts';
import { type Store, writeRun } from './store.ts';

export async function hookIds(db: Db, runId: string): Promise<string[]> {
  return (await db.selectFrom('hooks').select('id').where('run_id', '=', runId).execute()).map((row) => row.id);
}

/** Removes all that is only the run's own. */
export function deleteRun(store: Store, id: string): Promise<void> {
  return writeRun(store, id, async (tx, run) => {
    run.stamp = -1;
    for (const table of ['events', 'calls', 'waits', 'blobs', 'messages', 'files', 'deltas', 'hooks'] as const) {
      await tx.deleteFrom(table).where('run_id', '=', id).execute();
    }
    for (const table of ['memories', 'memory_terms'] as const) {
      await tx.deleteFrom(table).where('owner', '=', privateMemory(id)).execute();
    }
    await tx.deleteFrom('runs').where('id', '=', id).execute();
  });
}
