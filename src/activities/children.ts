import type { Failure } from '../plan/failure.ts';
import type { FileInfo } from '../plan/file.ts';
import type { Json } from '../plan/json.ts';
import type { Plan } from '../plan/plan.ts';
import { hasEnded, type RunError, type RunOptions } from '../plan/run.ts';
import { admitRun } from '../store/admission.ts';
import { digestOf } from '../store/digest.ts';
import { copyFiles, listAsWritten, writtenFiles } from '../store/files.ts';
import { admitRerun } from '../store/rerun.ts';
import { getRun, writeRun } from '../store/store.ts';
import { loadValue } from '../store/values.ts';
import { loadVersion, versionOf } from '../store/versions.ts';
import type { Services } from './services.ts';
import { orFailure } from './turns.ts';

export interface ChildOrder {
  parent: string;
  /** Where in the parent, which makes the child's id the same each time that this is asked. */
  place: string;
  plan: Plan;
  input: Json;
  wait: boolean;
  tags: string[];
}

/** Starts a run of its own for an invoked workflow. */
export function startChild(
  { store, config, executions }: Services,
  order: ChildOrder,
): Promise<{ runId: string; hasEnded: boolean } | { failure: Failure }> {
  return orFailure(async () => {
    const parent = await getRun(store.db, order.parent);
    const { rehearsal, ...options } = await loadValue<RunOptions>(store.db, parent.id, parent.options);
    const lineage = digestOf([parent.lineage, order.place, order.input]);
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
      row: { lineage, parent: order.wait ? parent.id : null },
    });
    // If that child failed, it is run again in the same way as its parent, unless an earlier rerun has done that.
    while (order.wait && row.parent !== parent.id && row.status !== 'completed') {
      row = await admitRerun(store, config, row.id, {
        child: { id: idOf(digestOf(row.id)), parent: parent.id },
      });
    }
    if (row.status === 'queued') await executions.start(row);
    return { runId: row.id, hasEnded: hasEnded(row.status) };
  });
}

/** A child's result, with its files copied to the parent; undefined while it has not ended. */
export function collectChild(
  { store }: Services,
  parent: string,
  childId: string,
): Promise<{ output: Json; files: FileInfo[] } | { failure: Failure } | undefined> {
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
    await writeRun(store, parent, async (tx) => {
      await copyFiles(tx, childId, parent, result);
      await listAsWritten(tx, parent, result.files);
    });
    return result;
  });
}
