import { type Kysely, sql } from 'kysely';
import { Refusal } from '../plan/refusal.ts';
import type { Tables } from './tables.ts';

/**
 * Entry n takes the store from format n to format n + 1, in SQL that both databases accept.
 * A released entry never changes: add another.
 */
const migrations: string[][] = [
  [
    'create table workflows (id text primary key, name text not null unique, version text not null)',
    `create table versions (version text primary key, name text not null, plan text not null, source text not null,
      created_at double precision not null, pushed_at double precision)`,
    'create index versions_by_name on versions (name)',
    `create table runs (id text primary key, workflow text not null, version text not null, callees text not null,
      status text not null, turn integer not null, execution text, trigger text not null, input text not null,
      output text not null, first text not null, previous text not null, partial integer not null, error text not null,
      usage text not null, budget text not null, scripted integer not null, tags text not null, options text not null,
      conversation_before text not null, conversation text not null, memory text not null, lineage text not null,
      parent text, request text not null, ephemeral integer not null, seq integer not null, revision integer not null,
      quick text not null, stamp integer not null, created_at double precision not null, updated_at double precision not null)`,
    'create index runs_by_time on runs (created_at, id)',
    'create index runs_by_status on runs (status, created_at, id)',
    'create index runs_by_workflow on runs (workflow, created_at, id)',
    'create index runs_by_workflow_and_status on runs (workflow, status, created_at, id)',
    'create index runs_ephemeral on runs (id) where ephemeral = 1',
    `create table events (run_id text not null, seq integer not null, key text not null, turn integer not null,
      type text not null, name text, body text not null, primary key (run_id, seq))`,
    'create unique index events_by_key on events (run_id, key)',
    'create index events_by_name on events (run_id, name, seq) where name is not null',
    `create table calls (run_id text not null, id text not null, turn integer not null, address text not null,
      step text not null, fingerprint text not null, claims integer not null, beats integer not null,
      ok integer not null, outcome text, primary key (run_id, id))`,
    `create table waits (run_id text not null, id text not null, seq integer not null, state text not null,
      body text not null, call_id text, resolution text, claimant text, raised_at double precision not null,
      claimed_at double precision, primary key (run_id, id))`,
    'create index waits_by_state on waits (state, raised_at, run_id, id)',
    'create table blobs (run_id text not null, hash text not null, text text not null, primary key (run_id, hash))',
    `create table messages (run_id text not null, id text not null, parent text, body text not null,
      primary key (run_id, id))`,
    `create table files (run_id text not null, id text not null, path text, info text not null, listed integer not null,
      created_at double precision not null, bytes bytea not null, primary key (run_id, id))`,
    `create table deltas (run_id text not null, seq integer not null, after integer not null, body text not null,
      created_at double precision not null, primary key (run_id, seq))`,
    `create table hooks (run_id text not null, id text not null, ended integer not null,
      started_at double precision not null, primary key (run_id, id))`,
    'create index hooks_under_way on hooks (started_at) where ended = 0',
    'create table cache (key text primary key, expires_at double precision not null, value text not null)',
    'create index cache_by_expiry on cache (expires_at)',
    `create table memories (owner text not null, key text not null, entry text not null, length integer not null,
      written_at double precision not null, primary key (owner, key))`,
    `create table memory_terms (owner text not null, term text not null, key text not null, count integer not null,
      primary key (owner, term, key))`,
    'create index memory_terms_by_key on memory_terms (owner, key)',
    'create table datasets (id text primary key, used_at double precision not null)',
    'create table dataset_files (dataset text not null, path text not null, hash text not null, primary key (dataset, path))',
    'create index dataset_files_by_hash on dataset_files (hash)',
    'create table dataset_contents (hash text primary key, used_at double precision not null, bytes bytea not null)',
    'create table suites (workflow text primary key, dataset text, evaluators text)',
    `create table experiments (id text primary key, workflow text not null, dataset text not null, setup text not null,
      fingerprint text not null, state text not null, served integer not null, driven_at double precision not null,
      created_at double precision not null, ended_at double precision)`,
    'create index experiments_by_time on experiments (created_at, id)',
    `create table trials (experiment text not null, position integer not null, example text not null,
      pass integer not null, run_id text not null, score double precision, passed integer, tokens double precision,
      cost double precision, ms double precision, scripted integer, result text, primary key (experiment, position))`,
  ],
];

async function formatOf(db: Kysely<Tables>): Promise<number> {
  const { rows } = await sql<{ format: number | null }>`select max(format) as format from stepwell_formats`.execute(db);
  const format = rows[0]?.format ?? 0;
  if (format > migrations.length) {
    throw new Refusal('unavailable', `The store has format ${format}, from a newer Stepwell. Upgrade to open it.`);
  }
  return format;
}

/** Brings the store up to date. The caller holds a transaction that excludes other migrators. */
export async function migrate(tx: Kysely<Tables>): Promise<void> {
  await sql`create table if not exists stepwell_formats (format integer primary key)`.execute(tx);
  for (let format = await formatOf(tx); format < migrations.length; format++) {
    for (const statement of migrations[format] ?? []) await sql.raw(statement).execute(tx);
    await sql`insert into stepwell_formats (format) values (${format + 1})`.execute(tx);
  }
}
