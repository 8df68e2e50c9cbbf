import { setMaxListeners } from 'node:events';
import type { DeploymentLink } from '../../client/deployment-link.ts';
import { runHandle } from '../../client/run-handle.ts';
import type { Db } from '../../store/database.ts';
import { getExperiment, scoreTrial, unscoredTrials, updateOpen } from '../../store/experiments.ts';
import { loadVersion, resolveCallees } from '../../store/versions.ts';
import { StoredDataset } from '../datasets/stored.ts';
import { heartbeatMs } from './reading.ts';
import type { Setup } from './setup.ts';
import { Stage } from './stage.ts';
import { runTrial, type TrialContext } from './trial.ts';

/**
 * Runs and scores an experiment's remaining trials, until all are done, it is cancelled or `stop` aborts. It keeps
 * nothing that the store lacks, so any process can go on with it, even at the same time.
 */
export async function drive(link: DeploymentLink, id: string, stop: AbortSignal, concurrency?: number): Promise<void> {
  const write = <T>(work: (tx: Db) => Promise<T>): Promise<T> => link.withStore((store) => store.write(work));
  const halting = new AbortController();
  const signal = AbortSignal.any([stop, halting.signal]);
  setMaxListeners(0, signal);
  const beat = async (tx: Db): Promise<void> => {
    if (!signal.aborted && !(await updateOpen(tx, id, { driven_at: Date.now() }))) halting.abort(withdrawn);
  };
  // If the store is down, the trials meet that themselves.
  const heart = setInterval(() => void write(beat).catch(() => {}), heartbeatMs);
  try {
    const context = await contextOf(link, id, signal);
    const queue = (await link.withStore(({ db }) => unscoredTrials(db, id))).reverse();
    const work = async (): Promise<void> => {
      for (let planned = queue.pop(); planned; planned = queue.pop()) {
        const { position, run_id: runId } = planned;
        const trial = await runTrial(context, planned).catch(async (error: unknown) => {
          // The run may have started after the cancel went round.
          if (halting.signal.reason === withdrawn) await Promise.allSettled([runHandle(link, runId).cancel()]);
          throw error;
        });
        const { score, passed, tokens, cost, ms, scripted } = trial;
        const scored = {
          score,
          passed: Number(passed),
          tokens,
          cost,
          ms,
          scripted: Number(scripted),
          result: JSON.stringify(trial),
        };
        await write(async (tx) => {
          await beat(tx);
          signal.throwIfAborted();
          await scoreTrial(tx, id, position, scored);
        });
      }
    };
    const workers = Array.from({ length: concurrency ?? context.setup.concurrency }, work);
    await Promise.all(workers.map((worker) => worker.catch((error: unknown) => halting.abort(error))));
    if (stop.aborted || halting.signal.reason === withdrawn) return;
    signal.throwIfAborted();
    await write((tx) => updateOpen(tx, id, { state: 'completed', ended_at: Date.now() }));
  } finally {
    clearInterval(heart);
    await write((tx) => updateOpen(tx, id, { driven_at: 0 })).catch(() => {});
  }
}

const withdrawn = new Error('The experiment has ended, or has been deleted.');

async function contextOf(link: DeploymentLink, id: string, signal: AbortSignal): Promise<TrialContext> {
  // With the embedded server, nothing works on a run that is already there unless the host is up.
  await link.reach();
  return link.withStore(async ({ db }) => {
    const row = await getExperiment(db, id);
    const setup = JSON.parse(row.setup) as Setup;
    const { plan } = await loadVersion(db, setup.workflow.version);
    const callees = Array.from((await resolveCallees(db, plan, setup.workflow.callees)).values(), (one) => one.plan);
    const dataset = await StoredDataset.open(link, row.dataset);
    return { link, setup, dataset, stage: new Stage(plan, callees), format: plan.format, tags: [id], signal };
  });
}
