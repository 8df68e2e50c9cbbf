import { sql } from 'kysely';
import type { Page, Paging } from '../plan/page.ts';
import { Refusal } from '../plan/refusal.ts';
import { chunks, type Db } from './database.ts';
import { newestFirst } from './paging.ts';
import type { ExperimentRow, RunRow, TrialRow } from './tables.ts';

export type PlannedTrial = Pick<TrialRow, 'position' | 'example' | 'pass' | 'run_id'>;

export async function insertExperiment(tx: Db, row: ExperimentRow, trials: PlannedTrial[]): Promise<void> {
  await tx.insertInto('experiments').values(row).execute();
  for (const part of chunks(trials)) {
    const rows = part.map((trial) => ({ ...trial, experiment: row.id }));
    await tx.insertInto('trials').values(rows).execute();
  }
}

export async function getExperiment(db: Db, id: string): Promise<ExperimentRow> {
  const query = db.selectFrom('experiments').selectAll().where('id', '=', id);
  const row = /^\w+$/.test(id) ? await query.executeTakeFirst() : undefined;
  if (!row) throw new Refusal('not_found', `There is no experiment ${JSON.stringify(id)}.`);
  return row;
}

/** The newest experiment with this fingerprint, if it has not ended. */
export async function findUnfinished(db: Db, fingerprint: string): Promise<string | undefined> {
  const query = db.selectFrom('experiments').select(['id', 'state']).where('fingerprint', '=', fingerprint);
  const newest = await query.orderBy('created_at', 'desc').limit(1).executeTakeFirst();
  return newest?.state === 'open' ? newest.id : undefined;
}

/** The experiments that a server is to finish, and that no process has driven since `time`. */
export async function abandonedSince(db: Db, time: number): Promise<string[]> {
  const query = db.selectFrom('experiments').select('id').where('state', '=', 'open').where('served', '=', 1);
  return (await query.where('driven_at', '<', time).execute()).map((row) => row.id);
}

/** Changes an experiment that has not ended. False if it has, or is gone. */
export async function updateOpen(tx: Db, id: string, change: Partial<ExperimentRow>): Promise<boolean> {
  const update = tx.updateTable('experiments').set(change).where('id', '=', id).where('state', '=', 'open');
  return (await update.returning('id').executeTakeFirst()) !== undefined;
}

export function listExperiments(db: Db, filter: Paging & { workflow?: string }): Promise<Page<ExperimentRow>> {
  return newestFirst(db.selectFrom('experiments').selectAll(), filter);
}

export async function deleteExperiment(tx: Db, id: string): Promise<void> {
  await tx.deleteFrom('trials').where('experiment', '=', id).execute();
  await tx.deleteFrom('experiments').where('id', '=', id).execute();
}

export function unscoredTrials(db: Db, id: string): Promise<PlannedTrial[]> {
  const query = db.selectFrom('trials').select(['position', 'example', 'pass', 'run_id']).where('experiment', '=', id);
  return query.where('result', 'is', null).orderBy('position').execute();
}

export function scoredTrials(db: Db, id: string): Promise<Pick<TrialRow, 'example' | 'result'>[]> {
  const query = db.selectFrom('trials').select(['example', 'result']).where('experiment', '=', id);
  return query.where('result', 'is not', null).orderBy('position').execute();
}

/** The first result to be written stands. */
export async function scoreTrial(tx: Db, id: string, position: number, scored: Partial<TrialRow>): Promise<void> {
  const update = tx.updateTable('trials').set(scored).where('experiment', '=', id).where('position', '=', position);
  await update.where('result', 'is', null).execute();
}

type Totals = Record<'total' | 'done' | 'passed' | 'score' | 'tokens' | 'cost' | 'ms' | 'scripted', number | null>;

/** Sums over the trials; a sum of nothing is null. */
export async function totalsOf(db: Db, id: string): Promise<Totals> {
  const { rows } = await sql<Totals>`
    select cast(count(*) as integer) as total, cast(count(passed) as integer) as done,
      cast(sum(passed) as integer) as passed, sum(score) as score, sum(tokens) as tokens, sum(cost) as cost,
      sum(ms) as ms, max(scripted) as scripted
    from trials where experiment = ${id}`.execute(db);
  return rows[0] as Totals;
}

/** The runs that an experiment has started, its evaluators' included: their ids all start with `prefix`. */
export function runsFrom(
  db: Db,
  experiment: ExperimentRow,
  prefix: string,
  status?: 'waiting',
): Promise<Pick<RunRow, 'id' | 'status'>[]> {
  const query = db
    .selectFrom('runs')
    .select(['id', 'status'])
    .where('created_at', '>=', experiment.created_at - skewMs);
  const named = query.where(sql<boolean>`substr(id, 1, ${sql.lit(prefix.length)}) = ${prefix}`);
  return (status ? named.where('status', '=', status) : named).execute();
}

/** The clocks of two processes may differ. */
const skewMs = 60_000;

/** The runs that a run has started and waited for. */
export async function childrenOf(db: Db, id: string, createdAt: number): Promise<string[]> {
  const query = db
    .selectFrom('runs')
    .select('id')
    .where('created_at', '>=', createdAt - skewMs);
  const hooks = db.selectFrom('hooks').select('id').where('run_id', '=', id);
  const awaited = query.where((eb) => eb.or([eb('parent', '=', id), eb('parent', 'in', hooks)]));
  return (await awaited.orderBy('created_at').execute()).map((row) => row.id);
}

export async function hasHooksUnderWay(db: Db, runId: string): Promise<boolean> {
  const query = db.selectFrom('hooks').select('id').where('run_id', '=', runId).where('ended', '=', 0);
  return (await query.limit(1).executeTakeFirst()) !== undefined;
}
