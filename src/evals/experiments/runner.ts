import { setTimeout as sleep } from 'node:timers/promises';
import type { DeploymentLink } from '../../client/deployment-link.ts';
import { watch } from '../../client/follow.ts';
import { launch } from '../../client/run-handle.ts';
import type { Json } from '../../plan/json.ts';
import { hasEnded, type Run, type RunOptions } from '../../plan/run.ts';
import { admitRun } from '../../store/admission.ts';
import { hasHooksUnderWay } from '../../store/experiments.ts';
import { admitTurn } from '../../store/next-request.ts';
import { viewRun } from '../../store/reading.ts';
import { findRun } from '../../store/store.ts';
import type { RunRow } from '../../store/tables.ts';
import { loadVersion } from '../../store/versions.ts';
import type { PinnedWorkflow } from '../evaluations.ts';

const hookPollMs = 25;

export interface Script {
  id: string;
  workflow: PinnedWorkflow;
  trigger?: string;
  /** One for each turn. A request is built only if it has yet to be sent. */
  requests: (() => Promise<Json>)[];
  options: RunOptions;
  tags: string[];
}

/**
 * Takes a run through its turns, until the last or one that fails. It picks up a run that is already there, and any
 * number of processes may play the same script at once.
 */
export async function play(link: DeploymentLink, script: Script, signal: AbortSignal): Promise<Run> {
  const { id, workflow, trigger, requests, options, tags } = script;
  const version = await link.withStore(({ db }) => loadVersion(db, workflow.version));
  let row = await link.withStore(({ db }) => findRun(db, id));
  for (;;) {
    if (row) row = await ended(link, id, signal);
    // A hook's calls count, and are mocked, like any other.
    while (row && version.plan.hooks.length && (await link.withStore(({ db }) => hasHooksUnderWay(db, id)))) {
      await sleep(hookPollMs, undefined, { signal });
    }
    const after = row?.turn ?? 0;
    const next = !row || row.status === 'completed' ? requests[after] : undefined;
    if (!next) return link.withStore(({ db }) => viewRun(db, row as RunRow));
    const input = await next();
    signal.throwIfAborted();
    row = await launch(link, (store) => {
      if (after) return admitTurn(store, link.config, id, { request: { input }, options: {}, after });
      const run = { id, version, callees: workflow.callees, request: { input, trigger }, options, tags };
      return admitRun(store, link.config, run);
    });
  }
}

async function ended(link: DeploymentLink, id: string, signal: AbortSignal): Promise<RunRow> {
  for (const changes = watch(link, id, signal); ; ) {
    const { value: row } = await changes.next();
    if (hasEnded(row.status)) return row;
  }
}
