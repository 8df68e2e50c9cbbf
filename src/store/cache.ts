import type { Db } from './database.ts';
import { copyFiles } from './files.ts';

/** An entry owns copies of the files that it mentions, so it outlives the run that made it. */
function ownerOf(key: string): string {
  return `cache/${key}`;
}

/** Reads an entry, and gives the run the files that it mentions. */
export async function readCache<T>(tx: Db, key: string, runId: string): Promise<T | undefined> {
  const query = tx.selectFrom('cache').select('value').where('key', '=', key).where('expires_at', '>', Date.now());
  const row = await query.executeTakeFirst();
  if (!row) return undefined;
  await copyFiles(tx, ownerOf(key), runId);
  return JSON.parse(row.value) as T;
}

export async function writeCache(
  tx: Db,
  { key, value, ttlMs, runId }: { key: string; value: unknown; ttlMs: number; runId: string },
): Promise<void> {
  const entry = { value: JSON.stringify(value), expires_at: Date.now() + ttlMs };
  const insert = tx.insertInto('cache').values({ key, ...entry });
  await insert.onConflict((clash) => clash.column('key').doUpdateSet(entry)).execute();
  await copyFiles(tx, runId, ownerOf(key), value);
}

export async function dropExpired(tx: Db): Promise<void> {
  const expired = await tx.deleteFrom('cache').where('expires_at', '<=', Date.now()).returning('key').execute();
  for (const { key } of expired) await tx.deleteFrom('files').where('run_id', '=', ownerOf(key)).execute();
}
