import type { KeyedEvent } from '../plan/batch.ts';
import { isObject, type Json } from '../plan/json.ts';
import type { OpenWait, Resolution } from '../plan/wait.ts';
import type { Db } from './database.ts';
import { digestOf } from './digest.ts';
import { claimCalls } from './journal.ts';
import type { RunRow } from './tables.ts';
import { loadValue, loadValues } from './values.ts';

/** What makes two questions the same, for a rerun. */
export function waitFingerprint({ kind, question, schema, input }: Omit<OpenWait, 'id' | 'step'>): string {
  return digestOf([kind, question, schema, input]);
}

export async function openWait(
  tx: Db,
  run: RunRow,
  { wait, body, seq, journal }: { wait: OpenWait; body: string; seq: number; journal: KeyedEvent['journal'] },
): Promise<void> {
  const row = { run_id: run.id, id: wait.id, seq, body, call_id: journal?.call ?? null, raised_at: Date.now() };
  await tx
    .insertInto('waits')
    .values({ ...row, state: 'open', resolution: null, claimant: null, claimed_at: null })
    .execute();
  if (!journal || wait.kind === 'Interrupted') return;
  const { call: id, address, ownStep } = journal;
  const entry = { runId: run.id, id, turn: run.turn, address, ownStep, fingerprint: waitFingerprint(wait) };
  await claimCalls(tx, [{ entry }]);
}

/** Closes one wait, or all of a run's. */
export async function closeWaits(tx: Db, runId: string, id?: string): Promise<void> {
  const update = tx.updateTable('waits').set({ state: 'closed' }).where('run_id', '=', runId);
  await (id === undefined ? update : update.where('id', '=', id)).execute();
}

/** Whether a wait is open, with no answer on its way to the interpreter. */
export async function isHeldUp(db: Db, runId: string): Promise<boolean> {
  const query = db.selectFrom('waits').select('state').distinct().where('run_id', '=', runId);
  const states = (await query.execute()).map((row) => row.state);
  return states.includes('open') && !states.includes('claimed');
}

export async function openWaitsOf(db: Db, runId: string): Promise<OpenWait[]> {
  const rows = await db
    .selectFrom('waits')
    .select(['state', 'body'])
    .where('run_id', '=', runId)
    .orderBy('seq')
    .execute();
  const bodies = rows.filter((row) => row.state === 'open').map((row) => row.body);
  return loadValues<OpenWait>(db, runId, bodies);
}

/** Answers that the store accepted before `before`, and that their interpreter has not heard. */
export async function undeliveredAnswers(
  db: Db,
  before: number,
): Promise<{ runId: string; wait: string; resolution: Resolution }[]> {
  const query = db.selectFrom('waits').select(['run_id', 'id', 'resolution']).where('state', '=', 'claimed');
  const rows = await query.where('claimed_at', '<', before).orderBy('raised_at').limit(200).execute();
  return Promise.all(
    rows.map(async (row) => ({
      runId: row.run_id,
      wait: row.id,
      resolution: await loadValue<Resolution>(db, row.run_id, row.resolution ?? 'null'),
    })),
  );
}

/** Open `Interrupted` waits whose call has since got its real outcome. */
export function overtakenWaits(db: Db): Promise<{ run_id: string; id: string }[]> {
  return db
    .selectFrom('waits')
    .innerJoin('calls', (join) => join.onRef('calls.run_id', '=', 'waits.run_id').onRef('calls.id', '=', 'call_id'))
    .select(['waits.run_id', 'waits.id'])
    .where('state', '=', 'open')
    .where('outcome', 'is not', null)
    .execute();
}

/** The value that an answer gives the journal entry of its wait, if it gives one. */
export function journalledValue(wait: OpenWait, value: Json): Json | undefined {
  if (wait.kind !== 'Interrupted') return value;
  return isObject(value) ? value.Result : undefined;
}

export async function resolutionOf(db: Db, runId: string, id: string): Promise<Resolution | undefined> {
  const query = db.selectFrom('waits').select('resolution').where('run_id', '=', runId).where('id', '=', id);
  const resolution = (await query.executeTakeFirst())?.resolution;
  return resolution ? loadValue<Resolution>(db, runId, resolution) : undefined;
}
