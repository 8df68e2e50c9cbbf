import type { Kysely } from 'kysely';
import type { Tables } from './tables.ts';

/** A handle for queries, inside a transaction or not. */
export type Db = Kysely<Tables>;

/** All that differs between SQLite and Postgres. */
export interface Database {
  readonly db: Db;
  /** Whether a transaction must lock the rows that it reads in order to change them. */
  readonly locksRows: boolean;
  /**
   * Runs `work` in a transaction, and resolves once that is on disk. `work` queries only through its argument.
   * A `light` one may skip the sync: it outlasts the death of any process at once, but a power cut only after the next that is not light.
   */
  write<T>(work: (tx: Db) => Promise<T>, light?: boolean): Promise<T>;
  close(): Promise<void>;
}

/** Splits rows or keys so that no statement passes either database's limit on parameters. */
export function chunks<T>(items: readonly T[], size: number = 500): T[][] {
  return Array.from({ length: Math.ceil(items.length / size) }, (_, i) => items.slice(i * size, (i + 1) * size));
}
