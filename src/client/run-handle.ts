import type { Json } from '../plan/json.ts';
import { Refusal } from '../plan/refusal.ts';
import { hasEnded, type Run } from '../plan/run.ts';
import type { Answer } from '../plan/wait.ts';
import { closeTurn, stopWaiting } from '../store/closing.ts';
import { findFile, type StoredFile } from '../store/files.ts';
import type { NextRequest } from '../store/next-request.ts';
import { viewRun } from '../store/reading.ts';
import { getRun, type Store } from '../store/store.ts';
import type { RunRow } from '../store/tables.ts';
import type { DeploymentLink } from './deployment-link.ts';
import { followEvents, watch } from './follow.ts';
import { isAtRest } from './run-state.ts';
import type { RunHandle, TurnRequest } from './stepwell.ts';

const removalMs = 30_000;

/** Requests are checked against schemas and expressions, which a client that only reads need not load. */
const nextRequests = (): Promise<typeof import('../store/next-request.ts')> => import('../store/next-request.ts');

/**
 * Admits a turn to the store and starts its execution. Temporal is asked first, so that an outage refuses the request
 * with nothing changed. If Temporal fails after that, the turn stays queued and a worker's sweeper starts it.
 */
export async function launch(link: DeploymentLink, admit: (store: Store) => Promise<RunRow>): Promise<RunRow> {
  await link.checkTemporal();
  const run = await link.withStore(admit);
  if (run.status === 'queued') await link.deliver({ queued: run });
  return run;
}

export function runHandle(link: DeploymentLink, id: string): RunHandle {
  const { config } = link;
  const view = (run: RunRow): Promise<Run> => link.withStore(({ db }) => viewRun(db, run));
  const row = (): Promise<RunRow> => link.withStore(({ db }) => getRun(db, id));
  const next = ({ model, allowHosts, ...request }: TurnRequest): NextRequest => ({
    request,
    options: { model, allowHosts },
  });

  async function resolve(resolution: Answer, wait: string | undefined): Promise<void> {
    const { claimWait } = await import('../store/answers.ts');
    await link.checkTemporal();
    const claimed = await link.withStore((store) =>
      claimWait(store, { runId: id, wait, resolution, maxSize: config.ceilings.ValueSize }),
    );
    await link.deliver({ runId: id, claimed });
  }

  return {
    id,
    read: async () => view(await row()),

    async result({ signal } = {}): Promise<Run> {
      for (const changes = watch(link, id, signal); ; ) {
        const { value: run } = await changes.next();
        if (isAtRest(run.status)) return view(run);
        // With the embedded server, nothing works on a run unless the host is up.
        if (link.embedded) await link.reach();
      }
    },

    events: (options = {}) => followEvents(link, id, options),
    answer: (value: Json, wait) => resolve({ value }, wait),
    decline: (wait) => resolve({ decline: true }, wait),

    async send(request = {}): Promise<void> {
      const { admitTurn } = await nextRequests();
      await launch(link, (store) => admitTurn(store, config, id, next(request)));
    },

    async update(request): Promise<void> {
      const { replaceRequest } = await nextRequests();
      await link.withStore((store) => replaceRequest(store, config, id, next(request)));
    },

    async start(): Promise<void> {
      const { queueCreated } = await nextRequests();
      await launch(link, (store) => queueCreated(store, id));
    },

    async cancel(): Promise<void> {
      const run = await row();
      if (hasEnded(run.status)) return;
      const close = (): Promise<void> =>
        link.withStore((store) =>
          closeTurn(store, run, 'cancelled', { code: 'cancelled', message: 'The run was cancelled.', step: null }),
        );
      if (run.status === 'created') return close();
      const isOpen = await link.withTemporal(async (executions) => {
        await executions.cancel(id);
        return (await executions.describe(id))?.open;
      });
      // No interpreter has the turn, or will get it, so none will record the cancel.
      if (!isOpen || run.execution === null) await close();
      else await link.withStore((store) => stopWaiting(store, run));
    },

    async rerun({ from, latest, model, allowHosts } = {}): Promise<RunHandle> {
      const options = { from, latest, model, allowHosts };
      const { admitRerun } = await import('../store/rerun.ts');
      return runHandle(link, (await launch(link, (store) => admitRerun(store, config, id, options))).id);
    },

    async delete(): Promise<void> {
      await row();
      await link.withStore((store) => link.withTemporal((executions) => executions.remove(store, id), removalMs));
    },

    async file(name): Promise<StoredFile> {
      await row();
      const file = await link.withStore(({ db }) => findFile(db, id, name));
      if (!file) throw new Refusal('not_found', `Run ${id} has no file ${JSON.stringify(name)}.`);
      return file;
    },
  };
}
