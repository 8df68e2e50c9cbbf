import { stemmer } from 'stemmer';
import { chunks, type Db } from './database.ts';
import { digest } from './digest.ts';

export interface MemoryEntry {
  key: string;
  text: string;
}

const longestTerm = 64;
const mostQueryTerms = 200;
/** The usual BM25 constants. */
const saturation = 1.2;
const lengthWeight = 0.75;

/** Stemmed words without case or accents. Scripts written without spaces give each character as a term. */
function termsOf(text: string): string[] {
  const folded = text.normalize('NFKD').replace(/[\u0300-\u036f]/g, '');
  const spaced = folded.toLowerCase().replace(/[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]/gu, ' $& ');
  return (spaced.match(/[\p{L}\p{N}\p{M}]+/gu) ?? []).map((word) => stemmer(word.slice(0, longestTerm)));
}

export function privateMemory(runId: string): string {
  return `run/${runId}`;
}

export async function writeMemory(tx: Db, owner: string, entry: MemoryEntry): Promise<void> {
  const key = digest(entry.key);
  const terms = termsOf(`${entry.key} ${entry.text}`);
  const row = { entry: JSON.stringify(entry), length: terms.length, written_at: Date.now() };
  const insert = tx.insertInto('memories').values({ owner, key, ...row });
  // The upsert comes first, since it makes two writers of one key take turns.
  await insert.onConflict((clash) => clash.columns(['owner', 'key']).doUpdateSet(row)).execute();
  await tx.deleteFrom('memory_terms').where('owner', '=', owner).where('key', '=', key).execute();
  const counts = new Map<string, number>();
  for (const term of terms) counts.set(term, (counts.get(term) ?? 0) + 1);
  const rows = Array.from(counts, ([term, count]) => ({ owner, term, key, count }));
  for (const chunk of chunks(rows)) await tx.insertInto('memory_terms').values(chunk).execute();
}

export async function forgetMemory(tx: Db, owner: string, name: string): Promise<boolean> {
  const key = digest(name);
  const gone = await tx.deleteFrom('memories').where('owner', '=', owner).where('key', '=', key).executeTakeFirst();
  await tx.deleteFrom('memory_terms').where('owner', '=', owner).where('key', '=', key).execute();
  return gone.numDeletedRows > 0n;
}

/** The entries that best match the query, by BM25; with no words in it, the latest. */
export async function searchMemory(db: Db, owner: string, query: string, limit: number): Promise<MemoryEntry[]> {
  const terms = [...new Set(termsOf(query))].slice(0, mostQueryTerms);
  const entries = db.selectFrom('memories').select(['key', 'entry']).where('owner', '=', owner);
  const parse = (row: { entry: string }): MemoryEntry => JSON.parse(row.entry) as MemoryEntry;
  if (!terms.length) return (await entries.orderBy('written_at', 'desc').limit(limit).execute()).map(parse);

  const keys = (await rank(db, owner, terms)).slice(0, limit);
  const rows = keys.length ? await entries.where('key', 'in', keys).execute() : [];
  return rows.sort((a, b) => keys.indexOf(a.key) - keys.indexOf(b.key)).map(parse);
}

async function rank(db: Db, owner: string, terms: string[]): Promise<string[]> {
  const totals = await db
    .selectFrom('memories')
    .select((eb) => [eb.fn.countAll().as('entries'), eb.fn.avg('length').as('length')])
    .where('owner', '=', owner)
    .executeTakeFirstOrThrow();
  const hits = await db
    .selectFrom('memory_terms as t')
    .innerJoin('memories as m', (join) => join.onRef('m.owner', '=', 't.owner').onRef('m.key', '=', 't.key'))
    .select(['t.term', 't.key', 't.count', 'm.length'])
    .where('t.owner', '=', owner)
    .where('t.term', 'in', terms)
    .execute();
  const holders = new Map<string, number>();
  for (const { term } of hits) holders.set(term, (holders.get(term) ?? 0) + 1);
  const scores = new Map<string, number>();
  for (const { term, key, count, length } of hits) {
    const holding = holders.get(term) ?? 0;
    const rarity = Math.log(1 + (Number(totals.entries) - holding + 0.5) / (holding + 0.5));
    const norm = 1 - lengthWeight + (lengthWeight * length) / Number(totals.length);
    scores.set(key, (scores.get(key) ?? 0) + (rarity * count * (saturation + 1)) / (count + saturation * norm));
  }
  return [...scores].sort(([a, x], [b, y]) => y - x || (a < b ? -1 : 1)).map(([key]) => key);
}
