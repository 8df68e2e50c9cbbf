import type { Batch } from '../plan/batch.ts';
import type { Db } from '../store/database.ts';
import { applyBatch } from '../store/record.ts';
import { writeRun } from '../store/store.ts';
import type { RunRow } from '../store/tables.ts';
import { persist, type Services } from './services.ts';

/** Stores a batch of events, if there is one, and does `work` in the same transaction. */
export async function recordWith<T>(
  { store, observer }: Services,
  runId: string,
  batch: Batch | undefined,
  work: (tx: Db, run: RunRow) => Promise<T>,
  light = false,
): Promise<T> {
  const { workflow, events, result } = await persist(() =>
    writeRun(
      store,
      runId,
      async (tx, run) => ({
        workflow: run.workflow,
        events: batch ? await applyBatch(tx, run, batch) : [],
        result: await work(tx, run),
      }),
      light,
    ),
  );
  if (events.length) observer?.recorded({ id: runId, workflow }, events);
  return result;
}
