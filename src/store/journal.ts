import type { Outcome } from '../plan/call.ts';
import type { Db } from './database.ts';
import { largestInline, loadValue, loadValues, Packer, saveValue } from './values.ts';

/** Names one try of one call. */
export interface Entry {
  runId: string;
  id: string;
  turn: number;
  address: string;
  ownStep: string | undefined;
  /** A hash of what was asked. A rerun reuses an outcome only for the same request. */
  fingerprint: string;
}

function rowOf({ runId, id, turn, address, ownStep, fingerprint }: Entry) {
  return { run_id: runId, id, turn, address, step: JSON.stringify(ownStep ?? null), fingerprint, beats: 0 };
}

/** The id under which a rerun holds the first run's outcome at an address. */
export function reuseId(address: string): string {
  return `reuse:${address}`;
}

export async function findOutcome(
  db: Db,
  runId: string,
  id: string,
  fingerprint?: string,
): Promise<Outcome | undefined> {
  const query = db.selectFrom('calls').select(['outcome', 'fingerprint']).where('run_id', '=', runId);
  const row = await query.where('id', '=', id).executeTakeFirst();
  if (!row?.outcome || (fingerprint !== undefined && fingerprint !== row.fingerprint)) return undefined;
  return loadValue<Outcome>(db, runId, row.outcome);
}

/** What the journal has of a call. */
export interface Trace {
  outcome?: Outcome;
  beats: number;
}

/** The traces of those of a run's calls that have one. */
export async function findTraces(db: Db, runId: string, ids: string[]): Promise<Map<string, Trace>> {
  const query = db.selectFrom('calls').select(['id', 'beats', 'outcome']).where('run_id', '=', runId);
  const rows = await query.where('id', 'in', ids).execute();
  const texts = rows.map((row) => row.outcome ?? 'null');
  const outcomes = await loadValues<Outcome | null>(db, runId, texts);
  return new Map(rows.map(({ id, beats }, i) => [id, { beats, outcome: outcomes[i] ?? undefined }]));
}

/** Says that a worker is still making a call, or with 0 that it no longer is. */
export async function beatFor(tx: Db, entry: Entry, beats: number): Promise<void> {
  const insert = tx.insertInto('calls').values({ ...rowOf(entry), beats, claims: 1, ok: 0, outcome: null });
  await insert.onConflict((clash) => clash.columns(['run_id', 'id']).doUpdateSet({ beats })).execute();
}

/** Takes a call up, and gives how many have done so, this one included. Only the first may send a side effect. */
export async function claimCall(tx: Db, entry: Entry, ifFirst = 1): Promise<number> {
  const { claims } = await tx
    .insertInto('calls')
    .values({ ...rowOf(entry), claims: ifFirst, ok: 0, outcome: null })
    .onConflict((clash) =>
      clash.columns(['run_id', 'id']).doUpdateSet((eb) => ({ claims: eb('calls.claims', '+', 1) })),
    )
    .returning('claims')
    .executeTakeFirstOrThrow();
  return claims;
}

/** Journals an outcome unless the call has one, and gives the one that stands. */
export async function settleCall(tx: Db, entry: Entry, given: Outcome): Promise<Outcome> {
  const packer = new Packer();
  const packed = packer.pack(given.value);
  const stored = packer.size > largestInline ? packer.name(packed) : undefined;
  const outcome = stored ? { ...given, hash: stored.hash } : given;
  const settled = {
    ok: Number(!outcome.failure),
    outcome: packer.pack(stored ? { ...outcome, value: stored } : outcome),
  };
  await packer.save(tx, entry.runId);
  const won = await tx
    .insertInto('calls')
    .values({ ...rowOf(entry), claims: 1, ...settled })
    .onConflict((clash) => clash.columns(['run_id', 'id']).doUpdateSet(settled).where('calls.outcome', 'is', null))
    .returning('id')
    .executeTakeFirst();
  return (won ? undefined : await findOutcome(tx, entry.runId, entry.id)) ?? outcome;
}

/** Completes a claimed entry with a value that a person gave. */
export async function settleByAnswer(tx: Db, runId: string, id: string, value: Outcome['value']): Promise<void> {
  const now = Date.now();
  const outcome = await saveValue(tx, runId, { startedAt: now, endedAt: now, value } satisfies Outcome);
  const update = tx.updateTable('calls').set({ ok: 1, outcome }).where('run_id', '=', runId).where('id', '=', id);
  await update.where('outcome', 'is', null).execute();
}

export async function reusableAddresses(db: Db, runId: string): Promise<string[]> {
  const query = db.selectFrom('calls').select('address').where('run_id', '=', runId);
  return (await query.where('id', 'like', `${reuseId('')}%`).execute()).map((row) => row.address);
}
