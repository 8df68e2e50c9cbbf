import { sql } from 'kysely';
import { Refusal } from '../plan/refusal.ts';
import { chunks, type Db } from './database.ts';
import { digest, digestOf } from './digest.ts';
import type { Store } from './store.ts';

/** A dataset's files: each path, which starts with the name of its example, and the hash of its content. */
export type Listing = Map<string, string>;

const batchBytes = 8 * 2 ** 20;
const batchFiles = 250;
/** How long a dataset that nothing uses is kept, since whoever uploaded it may be about to. */
const keptMs = 60 * 60_000;

/** Stores the contents of files, a few at a time. Equal contents are stored once. */
export async function saveContents(store: Store, files: Iterable<[string, Uint8Array]>): Promise<Listing> {
  const listing: Listing = new Map();
  const batch = new Map<string, Buffer>();
  let size = 0;
  const flush = async (): Promise<void> => {
    const used = { used_at: Date.now() };
    // In one order, so that two uploads cannot deadlock.
    const rows = Array.from(batch, ([hash, bytes]) => ({ hash, bytes, ...used })).sort((a, b) =>
      a.hash < b.hash ? -1 : 1,
    );
    await store.write((tx) =>
      tx
        .insertInto('dataset_contents')
        .values(rows)
        .onConflict((clash) => clash.column('hash').doUpdateSet(used))
        .execute(),
    );
    batch.clear();
    size = 0;
  };
  for (const [path, bytes] of files) {
    const hash = digest(bytes);
    listing.set(path, hash);
    batch.set(hash, Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length));
    size += bytes.length;
    if (size >= batchBytes || batch.size >= batchFiles) await flush();
  }
  if (batch.size) await flush();
  return listing;
}

/** Gives the dataset's id. Its contents must have been saved. */
export async function saveDataset(tx: Db, listing: Listing): Promise<string> {
  const entries = [...listing].sort(([a], [b]) => (a < b ? -1 : 1));
  const id = `ds_${digestOf(entries).slice(0, 20)}`;
  const used = { used_at: Date.now() };
  const insert = tx.insertInto('datasets').values({ id, ...used });
  await insert.onConflict((clash) => clash.column('id').doUpdateSet(used)).execute();
  for (const part of chunks(entries)) {
    const rows = tx.insertInto('dataset_files').values(part.map(([path, hash]) => ({ dataset: id, path, hash })));
    await rows.onConflict((clash) => clash.doNothing()).execute();
  }
  return id;
}

export async function loadListing(db: Db, id: string): Promise<Listing> {
  const query = db.selectFrom('dataset_files').select(['path', 'hash']).where('dataset', '=', id);
  const rows = /^\w+$/.test(id) ? await query.execute() : [];
  if (!rows.length) throw new Refusal('not_found', `There is no dataset ${JSON.stringify(id)}.`);
  return new Map(rows.map(({ path, hash }) => [path, hash]));
}

export async function loadContent(db: Db, hash: string): Promise<Buffer> {
  const query = db.selectFrom('dataset_contents').select('bytes').where('hash', '=', hash);
  return (await query.executeTakeFirstOrThrow()).bytes;
}

export async function dropUnusedDatasets(tx: Db): Promise<void> {
  const before = Date.now() - keptMs;
  await sql`delete from datasets where used_at < ${before} and id not in (select dataset from experiments)
    and id not in (select dataset from suites where dataset is not null)`.execute(tx);
  await sql`delete from dataset_files where dataset not in (select id from datasets)`.execute(tx);
  await sql`delete from dataset_contents where used_at < ${before}
    and not exists (select 1 from dataset_files f where f.hash = dataset_contents.hash)`.execute(tx);
}
