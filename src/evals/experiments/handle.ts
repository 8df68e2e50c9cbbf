import type { DeploymentLink } from '../../client/deployment-link.ts';
import { runHandle } from '../../client/run-handle.ts';
import { Refusal } from '../../plan/refusal.ts';
import { hasEnded } from '../../plan/run.ts';
import { chunks } from '../../store/database.ts';
import { dropUnusedDatasets } from '../../store/datasets.ts';
import { deleteExperiment, getExperiment, runsFrom, updateOpen } from '../../store/experiments.ts';
import type { RunRow } from '../../store/tables.ts';
import type { Experiment, ExperimentHandle, ExperimentProgress } from '../evaluations.ts';
import type { Drivers } from './drivers.ts';
import { progressOf, readExperiment } from './reading.ts';
import { awaitResult } from './result.ts';
import { runPrefix } from './setup.ts';

const runsAtOnce = 20;

export function experimentHandle(link: DeploymentLink, drivers: Drivers, id: string): ExperimentHandle {
  /** Lets no more runs start, and gives those that have. */
  const close = (): Promise<Pick<RunRow, 'id' | 'status'>[]> =>
    link.withStore(async (store) => {
      const row = await getExperiment(store.db, id);
      await store.write((tx) => updateOpen(tx, id, { state: 'cancelled', ended_at: Date.now() }));
      return runsFrom(store.db, row, runPrefix(id));
    });
  const eachRun = async (runs: { id: string }[], action: 'cancel' | 'delete'): Promise<void> => {
    const act = (run: { id: string }): Promise<void> =>
      runHandle(link, run.id)
        [action]()
        .catch((error: unknown) => {
          if (!(error instanceof Refusal && error.code === 'not_found')) throw error;
        });
    for (const some of chunks(runs, runsAtOnce)) await Promise.all(some.map(act));
  };

  const handle: ExperimentHandle = {
    id,
    progress: () => link.withStore(({ db }) => progressOf(db, id)),
    read: () => link.withStore(({ db }) => readExperiment(db, id)),

    result(options = {}): Promise<Experiment> {
      const progress = async (): Promise<ExperimentProgress> => {
        const wasDriving = drivers.isDriving(id);
        const now = await handle.progress();
        if (now.status !== 'interrupted') return now;
        drivers.rethrow(id);
        // Another process that drove it too has stopped.
        return wasDriving ? { ...now, status: 'running' } : now;
      };
      return awaitResult({ progress, read: handle.read }, options);
    },

    resume: (options) => drivers.begin(id, options),
    cancel: async () =>
      eachRun(
        (await close()).filter(({ status }) => !hasEnded(status)),
        'cancel',
      ),

    async delete(): Promise<void> {
      await eachRun(await close(), 'delete');
      await link.withStore((store) =>
        store.write(async (tx) => {
          await deleteExperiment(tx, id);
          await dropUnusedDatasets(tx);
        }),
      );
    },
  };
  return handle;
}
