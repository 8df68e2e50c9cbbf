import type { Outcome } from '../plan/call.ts';
import type { Db } from './database.ts';
import { loadValue, saveValue } from './values.ts';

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
  return { run_id: runId, id, turn, address, step: JSON.stringify(ownStep ?? null), fingerprint };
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

/** Takes a call up, and gives how many have done so, this one included. Only the first may send a side effect. */
export async function claimCall(tx: Db, entry: Entry): Promise<number> {
  const { claims } = await tx
    .insertInto('calls')
    .values({ ...rowOf(entry), claims: 1, ok: 0, outcome: null })
    .onConflict((clash) =>
      clash.columns(['run_id', 'id']).doUpdateSet((eb) => ({ claims: eb('calls.claims', '+', 1) })),
    )
    .returning('claims')
    .executeTakeFirstOrThrow();
  return claims;
}

/** Journals an outcome unless the call has one, and gives the one that stands. */
export async function settleCall(tx: Db, entry: Entry, outcome: Outcome): Promise<Outcome> {
  const settled = { ok: Number(!outcome.failure), outcome: await saveValue(tx, entry.runId, outcome) };
  const won = await tx
    .insertInto('calls')
    .values({ ...rowOf(entry), claims: 0, ...settled })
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
