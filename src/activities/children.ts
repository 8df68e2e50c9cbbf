import type { Failure } from '../plan/failure.ts';
import type { Json } from '../plan/json.ts';
import type { Plan } from '../plan/plan.ts';
import { hasEnded, type RunError, type RunOptions } from '../plan/run.ts';
import type { ChildResult } from '../plan/turn.ts';
import { admitRun } from '../store/admission.ts';
import type { Db } from '../store/database.ts';
import { digestOf } from '../store/digest.ts';
import { copyFiles, listAsWritten, writtenFiles } from '../store/files.ts';
import { type Entry, findOutcome, reuseId, settleCalls } from '../store/journal.ts';
import { admitRerun } from '../store/rerun.ts';
import { getRun, writeRun } from '../store/store.ts';
import { loadValue } from '../store/values.ts';
import { loadVersion, versionOf } from '../store/versions.ts';
import type { Services } from './services.ts';
import { orFailure } from './turns.ts';

/** A child's place in its parent's journal, where a rerun finds what became of it. */
export interface ChildPlace extends Pick<Entry, 'runId' | 'turn' | 'address' | 'ownStep'> {
  workflow: string;
  input: Json;
  wait: boolean;
}

export interface ChildOrder extends ChildPlace {
  /** The Workflow Id of the turn or hook that asks. */
  caller: string;
  plan: Plan;
  tags: string[];
}

function entryOf({ runId, turn, address, ownStep, workflow, input, wait }: ChildPlace): Entry {
  return {
    runId,
    id: `${turn}:${address}:child`,
    turn,
    address,
    ownStep,
    fingerprint: digestOf([workflow, input, wait]),
  };
}

async function keep(tx: Db, place: ChildPlace, result: ChildResult): Promise<ChildResult> {
  const now = Date.now();
  const outcome = { startedAt: now, endedAt: now, value: result.output, files: result.files };
  await settleCalls(tx, [{ entry: entryOf(place), outcome }]);
  await listAsWritten(tx, place.runId, result.files);
  return result;
}

/** Starts a run of its own for an invoked workflow. Gives the result at once if there is nothing to wait for. */
export function startChild(
  { store, config, executions }: Services,
  order: ChildOrder,
): Promise<{ runId: string; hasEnded: boolean } | ChildResult | { failure: Failure }> {
  const give = (result: ChildResult): Promise<ChildResult> =>
    writeRun(store, order.runId, (tx) => keep(tx, order, result));
  return orFailure(async () => {
    const earlier = await findOutcome(store.db, order.runId, reuseId(order.address), entryOf(order).fingerprint);
    if (earlier) return give({ output: earlier.value ?? null, files: earlier.files ?? [] });
    const parent = await getRun(store.db, order.runId);
    const { rehearsal, ...options } = await loadValue<RunOptions>(store.db, parent.id, parent.options);
    const lineage = digestOf([parent.lineage, `${order.turn}:${order.address}`, order.input]);
    const idOf = (hash: string): string => `run_${hash.slice(0, 20)}`;
    let row = await admitRun(store, config, {
      // A rerun that inherits its lineage finds the child that the first run started, and does not start another.
      id: idOf(lineage),
      version: await loadVersion(store.db, versionOf(order.plan)),
      callees: JSON.parse(parent.callees),
      request: { input: order.input },
      filesOf: parent.id,
      options: { ...options, rehearsal: rehearsal && { ...rehearsal, patches: {} } },
      tags: order.tags,
      row: { lineage, parent: order.wait ? order.caller : null },
    });
    // If that child failed, it is run again in the same way as its parent, unless an earlier rerun has done that.
    while (order.wait && row.parent !== order.caller && row.status !== 'completed') {
      row = await admitRerun(store, config, row.id, {
        child: { id: idOf(digestOf(row.id)), parent: order.caller },
      });
    }
    if (row.status === 'queued') await executions.start(row);
    if (!order.wait) return give({ output: { runId: row.id, workflow: order.workflow, status: 'queued' }, files: [] });
    return { runId: row.id, hasEnded: hasEnded(row.status) };
  });
}

/** A child's result, with its files copied to the parent; undefined while it has not ended. */
export function collectChild(
  { store }: Services,
  place: ChildPlace,
  childId: string,
): Promise<ChildResult | { failure: Failure } | undefined> {
  return orFailure(async () => {
    const child = await getRun(store.db, childId);
    if (!hasEnded(child.status)) return undefined;
    const error = JSON.parse(child.error) as RunError | null;
    if (error)
      return { failure: { code: error.code, message: error.message, status: error.statusCode, retryable: false } };
    const result = {
      output: await loadValue<Json>(store.db, childId, child.output),
      files: await writtenFiles(store.db, childId),
    };
    return writeRun(store, place.runId, async (tx) => {
      await copyFiles(tx, childId, place.runId, result);
      return keep(tx, place, result);
    });
  });
}
