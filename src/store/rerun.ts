import { sql } from 'kysely';
import type { Json } from '../plan/json.ts';
import type { Settings } from '../plan/limits.ts';
import { Refusal } from '../plan/refusal.ts';
import { hasEnded, type RunOptions } from '../plan/run.ts';
import { stepNames } from '../plan/walk.ts';
import { admitRun, newRunId } from './admission.ts';
import { chunks, type Db } from './database.ts';
import { copyFiles } from './files.ts';
import { reuseId } from './journal.ts';
import { privateMemory } from './memory.ts';
import { getRun, type Store } from './store.ts';
import type { RunRow } from './tables.ts';
import { loadValue } from './values.ts';
import { getLatest, loadVersion } from './versions.ts';

export interface Rerun extends Pick<RunOptions, 'model' | 'allowHosts'> {
  from?: string;
  latest?: boolean;
  /** For a child run, whose parent names it and waits for it. */
  child?: { id: string; parent: string | null };
}

/**
 * Makes a new run of another's latest turn. It gets its own copy of all that it may reuse, so either run can be
 * deleted. An outcome is reused only where the new run makes the same request at the same address.
 */
export async function admitRerun(store: Store, settings: Settings, sourceId: string, rerun: Rerun): Promise<RunRow> {
  const { db } = store;
  const source = await getRun(db, sourceId);
  if (!hasEnded(source.status)) {
    throw new Refusal(
      'run_busy',
      `Run ${sourceId} is ${source.status}. Let it end, or cancel it, before running it again.`,
    );
  }
  const version = await (rerun.latest ? getLatest(db, source.workflow) : loadVersion(db, source.version));
  const steps = stepNames(version.plan.body);
  if (rerun.from !== undefined && !steps.includes(rerun.from)) {
    throw new Refusal(
      'invalid_input',
      `${source.workflow} has no step ${JSON.stringify(rerun.from)}. Its steps are: ${steps.join(', ')}.`,
    );
  }
  const before = rerun.from === undefined ? undefined : new Set(steps.slice(0, steps.indexOf(rerun.from)));
  const options = await loadValue<RunOptions>(db, sourceId, source.options);
  const { id = newRunId(), parent = null } = rerun.child ?? {};
  const { turn, first, previous, conversation_before } = source;
  const trigger = JSON.parse(source.trigger) as string;
  const kind = version.plan.triggers.find(({ name }) => name === trigger)?.kind;
  const hasOwnMemory = source.memory === privateMemory(sourceId);
  // Running a completed run again from a step asks for its side effects anew, so they get new keys.
  const keepsKeys = source.status !== 'completed' || !before;

  return admitRun(store, settings, {
    id,
    version,
    callees: rerun.latest ? {} : JSON.parse(source.callees),
    request: { input: await loadValue<Json>(db, sourceId, source.input), trigger },
    kind: kind === 'New' ? undefined : kind,
    filesOf: sourceId,
    options: { ...options, model: rerun.model ?? options.model, allowHosts: rerun.allowHosts ?? options.allowHosts },
    tags: JSON.parse(source.tags),
    row: {
      ...{ turn, parent, first, previous, conversation_before, conversation: conversation_before },
      memory: hasOwnMemory ? privateMemory(id) : source.memory,
      ...(keepsKeys && { lineage: source.lineage }),
    },
    async also(tx): Promise<void> {
      await copyRows(tx, 'blobs', 'run_id', 'hash, text', sourceId, id);
      await copyRows(tx, 'messages', 'run_id', 'id, parent, body', sourceId, id);
      await copyFiles(tx, sourceId, id);
      await copyOutcomes(tx, source, id, before);
      if (!hasOwnMemory) return;
      await copyRows(tx, 'memories', 'owner', 'key, entry, length, written_at', source.memory, privateMemory(id));
      await copyRows(tx, 'memory_terms', 'owner', 'term, key, count', source.memory, privateMemory(id));
    },
  });
}

async function copyRows(
  tx: Db,
  table: string,
  owner: string,
  columns: string,
  from: string,
  to: string,
): Promise<void> {
  await sql`insert into ${sql.table(table)} (${sql.ref(owner)}, ${sql.raw(columns)})
    select ${to}, ${sql.raw(columns)} from ${sql.table(table)} where ${sql.ref(owner)} = ${from}`.execute(tx);
}

async function copyOutcomes(tx: Db, source: RunRow, to: string, steps: Set<string> | undefined): Promise<void> {
  const query = tx.selectFrom('calls').selectAll().where('run_id', '=', source.id).where('turn', '=', source.turn);
  const finished = await query.where('ok', '=', 1).execute();
  // If the source was a rerun too, what it did itself comes last, and so wins over what it had been handed.
  finished.sort((a, b) => Number(b.id === reuseId(b.address)) - Number(a.id === reuseId(a.address)));
  const wanted = finished.filter(
    (call) => !call.address.startsWith('hook:') && (!steps || steps.has(JSON.parse(call.step))),
  );
  const rows = new Map(wanted.map((call) => [call.address, { ...call, run_id: to, id: reuseId(call.address) }]));
  for (const chunk of chunks([...rows.values()])) await tx.insertInto('calls').values(chunk).execute();
}
