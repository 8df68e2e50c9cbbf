import { Refusal } from '../plan/refusal.ts';
import type { Db } from './database.ts';
import { digest } from './digest.ts';
import { lookup, type Rows, statement } from './statement.ts';
import type { Tables } from './tables.ts';

/**
 * Large values are stored once for each run, however many events, messages, outcomes and payloads hold them. Packing
 * cuts each large part out of a value's JSON text, innermost first, and leaves its hash behind a control character,
 * which JSON text never holds unescaped.
 */
const mark = '\u0001';
const reference = new RegExp(`${mark}([0-9a-f]{32})`, 'g');
const cutAt = 2048;

/** A payload larger than this stays out of Temporal's history. */
export const largestInline = 8192;

const selectHashes = lookup('blobs', 'hash', ['hash']);
const selectBlobs = lookup('blobs', 'hash', ['hash', 'text']);
const insertBlobs = statement((db, rows: Rows<Tables['blobs']>) => db.insertInto('blobs').values(rows));

/** Stands for a value that the run has already stored. */
export class Stored {
  constructor(readonly hash: string) {}
}

/** Collects the large parts of values, to be saved in the transaction that saves their packed text. */
export class Packer {
  readonly #blobs = new Map<string, string>();

  /** How many characters have been cut out. */
  size = 0;

  pack(value: unknown): string {
    if (value instanceof Stored) return mark + value.hash;
    const text = this.#serialise(value);
    if (text.length < cutAt) return text;
    const hash = digest(text);
    this.#blobs.set(hash, text);
    this.size += text.length;
    return mark + hash;
  }

  /** Gives a value a part of its own, however small it is once its own large parts are cut out. */
  name(packed: string): Stored {
    if (packed.startsWith(mark)) return new Stored(packed.slice(1));
    this.#blobs.set(digest(packed), packed);
    return new Stored(digest(packed));
  }

  async save(tx: Db, runId: string): Promise<void> {
    if (this.#blobs.size === 0) return;
    const known = await selectHashes(tx, runId, this.#blobs.keys());
    const stored = new Set(known.map((row) => row.hash));
    const rows = Array.from(this.#blobs, ([hash, text]) => ({ run_id: runId, hash, text }));
    await insertBlobs(
      tx,
      rows.filter(({ hash }) => !stored.has(hash)),
    );
  }

  #serialise(value: unknown): string {
    if (typeof value !== 'object' || value === null || room(value, cutAt) > 0) return JSON.stringify(value) ?? 'null';
    if (Array.isArray(value)) {
      const isFlat = value.every((item) => room(item, cutAt / 2) > 0);
      return isFlat ? JSON.stringify(value) : `[${value.map((item) => this.pack(item)).join()}]`;
    }
    const entries = Object.entries(value).filter(([, item]) => item !== undefined);
    return `{${entries.map(([key, item]) => `${JSON.stringify(key)}:${this.pack(item)}`).join()}}`;
  }
}

/** About what is left of `size` characters after `value`. Stops looking once that is nothing. */
function room(value: unknown, size: number): number {
  if (typeof value === 'string') return size - value.length - 3;
  if (typeof value !== 'object' || value === null) return size - 5;
  if (value instanceof Stored) return 0;
  let left = size - 2;
  if (Array.isArray(value)) {
    for (let i = 0; i < value.length && left > 0; i++) left = room(value[i], left);
    return left;
  }
  for (const key in value) {
    left = room((value as Record<string, unknown>)[key], left - key.length - 3);
    if (left <= 0) break;
  }
  return left;
}

/** Packs and saves one value. The caller holds the run's lock. */
export async function saveValue(tx: Db, runId: string, value: unknown): Promise<string> {
  const packer = new Packer();
  const text = packer.pack(value);
  await packer.save(tx, runId);
  return text;
}

/** Whether packed text names stored parts. If not, it is plain JSON. */
export function hasParts(text: string): boolean {
  return text.includes(mark);
}

/** The whole JSON text of packed texts. */
export async function expand(db: Db, runId: string, texts: string[]): Promise<string[]> {
  const blobs = new Map<string, string>();
  for (let level = texts.filter(hasParts); level.length; ) {
    const named = new Set(level.flatMap((text) => Array.from(text.matchAll(reference), (match) => match[1] ?? '')));
    const wanted = [...named].filter((hash) => !blobs.has(hash));
    const rows = await selectBlobs(db, runId, wanted);
    if (rows.length < wanted.length) throw new Refusal('not_found', `The values of run ${runId} have been deleted.`);
    for (const { hash, text } of rows) blobs.set(hash, text);
    level = rows.map(({ text }) => text).filter(hasParts);
  }
  if (blobs.size === 0) return texts;
  const whole = (text: string): string => text.replace(reference, (_, hash: string) => whole(blobs.get(hash) ?? ''));
  return texts.map(whole);
}

export async function loadValues<T>(db: Db, runId: string, texts: string[]): Promise<T[]> {
  return (await expand(db, runId, texts)).map((text) => JSON.parse(text) as T);
}

export async function loadValue<T>(db: Db, runId: string, text: string): Promise<T> {
  return (await loadValues<T>(db, runId, [text]))[0] as T;
}
