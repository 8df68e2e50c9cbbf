import type { Outcome } from '../plan/call.ts';
import type { Db } from './database.ts';
import { lookup, type Rows, statement } from './statement.ts';
import type { Tables } from './tables.ts';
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

type CallRow = Tables['calls'];

function rowOf(
  { runId, id, turn, address, ownStep, fingerprint }: Entry,
  claims: number,
  outcome?: Pick<CallRow, 'ok' | 'outcome'>,
): CallRow {
  const step = JSON.stringify(ownStep ?? null);
  return {
    run_id: runId,
    id,
    turn,
    address,
    step,
    fingerprint,
    claims,
    beats: 0,
    ok: outcome?.ok ?? 0,
    outcome: outcome?.outcome ?? null,
  };
}

const selectTraces = lookup('calls', 'id', ['id', 'fingerprint', 'beats', 'outcome']);

const upsertClaims = statement((db, rows: Rows<CallRow>) =>
  db
    .insertInto('calls')
    .values(rows)
    .onConflict((clash) =>
      clash.columns(['run_id', 'id']).doUpdateSet((eb) => ({ claims: eb('calls.claims', '+', 1) })),
    )
    .returning(['id', 'claims']),
);

const upsertOutcomes = statement((db, rows: Rows<CallRow>) =>
  db
    .insertInto('calls')
    .values(rows)
    .onConflict((clash) =>
      clash
        .columns(['run_id', 'id'])
        .doUpdateSet((eb) => ({ ok: eb.ref('excluded.ok'), outcome: eb.ref('excluded.outcome') }))
        .where('calls.outcome', 'is', null),
    )
    .returning('id'),
);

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
  fingerprint: string;
  beats: number;
}

/** The traces of those of a run's calls that have one. */
export async function findTraces(db: Db, runId: string, ids: string[]): Promise<Map<string, Trace>> {
  const rows = await selectTraces(db, runId, ids);
  const texts = rows.map((row) => row.outcome ?? 'null');
  const outcomes = await loadValues<Outcome | null>(db, runId, texts);
  return new Map(
    rows.map(({ id, fingerprint, beats }, i) => [id, { fingerprint, beats, outcome: outcomes[i] ?? undefined }]),
  );
}

export async function forgetCall(tx: Db, { runId, id }: Entry): Promise<void> {
  await tx.deleteFrom('calls').where('run_id', '=', runId).where('id', '=', id).execute();
}

/** Says that a worker is still making a call, or with 0 that it no longer is. */
export async function beatFor(tx: Db, entry: Entry, beats: number): Promise<void> {
  const insert = tx.insertInto('calls').values({ ...rowOf(entry, 1), beats });
  await insert.onConflict((clash) => clash.columns(['run_id', 'id']).doUpdateSet({ beats })).execute();
}

/**
 * Takes calls of one run up, and gives for each how many have done so, this one included. Only the first may send a
 * side effect. `ifFirst` is the count for a call that the journal has not heard of.
 */
export async function claimCalls(tx: Db, claims: { entry: Entry; ifFirst?: number }[]): Promise<number[]> {
  const rows = await upsertClaims(
    tx,
    claims.map(({ entry, ifFirst = 1 }) => rowOf(entry, ifFirst)),
  );
  const counts = new Map(rows.map((row) => [row.id, row.claims]));
  return claims.map(({ entry }) => counts.get(entry.id) as number);
}

/** Journals the outcomes of those of a run's calls that have none, and gives the outcomes that stand. */
export async function settleCalls(tx: Db, calls: { entry: Entry; outcome: Outcome }[]): Promise<Outcome[]> {
  const outcomes: Outcome[] = [];
  const rows: CallRow[] = [];
  for (const { entry, outcome: given } of calls) {
    const packer = new Packer();
    const packed = packer.pack(given.value);
    const stored = packer.size > largestInline ? packer.name(packed) : undefined;
    const outcome = stored ? { ...given, hash: stored.hash } : given;
    const text = packer.pack(stored ? { ...outcome, value: stored } : outcome);
    outcomes.push(outcome);
    rows.push(rowOf(entry, 1, { ok: Number(!outcome.failure), outcome: text }));
    await packer.save(tx, entry.runId);
  }
  const won = new Set((await upsertOutcomes(tx, rows)).map(({ id }) => id));
  for (const [index, { run_id, id }] of rows.entries()) {
    if (!won.has(id)) outcomes[index] = (await findOutcome(tx, run_id, id)) as Outcome;
  }
  return outcomes;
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
