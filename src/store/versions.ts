import { own } from '../plan/json.ts';
import { Memo } from '../plan/memo.ts';
import type { Plan } from '../plan/plan.ts';
import { Refusal } from '../plan/refusal.ts';
import { bareName, workflowId } from '../plan/workflow-ref.ts';
import type { Db } from './database.ts';
import { digestOf } from './digest.ts';

export interface Version {
  version: string;
  plan: Plan;
  createdAt: number;
}

/** Stores a plan under its content's hash. With `push`, it becomes its workflow's latest version. */
export async function saveVersion(tx: Db, plan: Plan, source: string, push: boolean): Promise<Version> {
  const version = versionOf(plan);
  const { name } = plan;
  const now = Date.now();
  const row = { version, name, plan: JSON.stringify(plan), source: JSON.stringify(source), created_at: now };
  const { created_at } = await tx
    .insertInto('versions')
    .values({ ...row, pushed_at: push ? now : null })
    .onConflict((clash) => clash.column('version').doUpdateSet(push ? { pushed_at: now } : { name }))
    .returning('created_at')
    .executeTakeFirstOrThrow();
  if (push) {
    await tx
      .insertInto('workflows')
      .values({ id: workflowId(name), name, version })
      .onConflict((clash) => clash.column('id').doUpdateSet({ version }))
      .execute();
  }
  return { version, plan, createdAt: created_at };
}

export function versionOf(plan: Plan): string {
  return digestOf(plan).slice(0, 16);
}

const versionsKept = 200;
const loaded = new WeakMap<Db, Memo<Version>>();

/** Versions never change, so each is read once. Callers must not change the plan. */
export async function loadVersion(db: Db, version: string): Promise<Version> {
  const cache = loaded.get(db) ?? new Memo<Version>(versionsKept);
  loaded.set(db, cache);
  const known = cache.find(version);
  if (known) return known;
  const query = db.selectFrom('versions').select(['plan', 'created_at']).where('version', '=', version);
  const row = /^\w+$/.test(version) ? await query.executeTakeFirst() : undefined;
  if (!row) throw new Refusal('not_found', `There is no workflow version ${JSON.stringify(version)}.`);
  return cache.set(version, { version, plan: JSON.parse(row.plan) as Plan, createdAt: row.created_at });
}

/** The latest pushed version of the workflow that a name, target or id refers to. */
export async function findLatest(db: Db, ref: string): Promise<Version | undefined> {
  const name = bareName(ref);
  const ids = /^wf_\w+$/.test(name) ? [name, workflowId(name)] : [workflowId(name)];
  const row = await db.selectFrom('workflows').select('version').where('id', 'in', ids).executeTakeFirst();
  return row && loadVersion(db, row.version);
}

export async function getLatest(db: Db, ref: string): Promise<Version> {
  const found = await findLatest(db, ref);
  if (!found) throw new Refusal('not_found', `No workflow ${JSON.stringify(ref)} has been pushed.`);
  return found;
}

/** The name that a reference stands for, whether or not that workflow has been pushed. */
export async function nameOf(db: Db, ref: string): Promise<string> {
  return (await findLatest(db, ref))?.plan.name ?? bareName(ref);
}

export async function listLatest(db: Db): Promise<Version[]> {
  const rows = await db.selectFrom('workflows').select('version').orderBy('name').execute();
  return Promise.all(rows.map((row) => loadVersion(db, row.version)));
}

export async function versionHistory(db: Db, name: string): Promise<{ version: string; createdAt: string }[]> {
  const query = db.selectFrom('versions').select(['version', 'created_at']).where('name', '=', name);
  const rows = await query.where('pushed_at', 'is not', null).orderBy('pushed_at', 'desc').execute();
  return rows.map((row) => ({ version: row.version, createdAt: new Date(row.created_at).toISOString() }));
}

export async function loadSource(db: Db, version: string): Promise<string> {
  const row = await db.selectFrom('versions').select('source').where('version', '=', version).executeTakeFirstOrThrow();
  return JSON.parse(row.source) as string;
}

/** Versions by their workflows' names, as `resolveCallees` takes them. */
export function pinsOf(versions: Version[]): Record<string, string> {
  return Object.fromEntries(versions.map(({ plan, version }) => [plan.name, version]));
}

/**
 * Every workflow that `plan` can reach, by the reference that names it: the version in `pinned` if there is one, else
 * the latest.
 */
export async function resolveCallees(
  db: Db,
  plan: Plan,
  pinned: Record<string, string>,
): Promise<Map<string, Version>> {
  const byId = Object.fromEntries(Object.entries(pinned).map(([name, version]) => [workflowId(name), version]));
  const found = new Map<string, Version>();
  const refs = new Set(plan.callees.map(bareName));
  for (const ref of refs) {
    const version = own(pinned, ref) ?? own(byId, ref);
    const callee = version ? await loadVersion(db, version) : await getLatest(db, ref);
    found.set(ref, callee);
    for (const next of callee.plan.callees) refs.add(bareName(next));
  }
  return found;
}
