import { type Compilable, type CompiledQuery, sql } from 'kysely';
import { chunks, type Db } from './database.ts';
import type { Tables } from './tables.ts';

/** Stands for a field of one of a statement's rows while the statement is compiled. */
class Slot {
  constructor(
    readonly row: number,
    readonly field: string,
  ) {}
}

/** Each count of rows has SQL of its own, so this bounds what is kept. */
const rowsAtOnce = 64;

export type Rows<Row> = [Row, ...Row[]];
export type Statement<Row, Result> = (db: Db, rows: readonly Row[]) => Promise<Result[]>;

/**
 * A query on the path of every call, where building it would cost more than running it. `build` is called once for each
 * shape of rows, with stand-ins for their fields, which it may only pass on as values. Many rows take several executions.
 */
export function statement<Row extends object, Result = unknown>(
  build: (db: Db, rows: Rows<Row>) => Compilable<Result>,
): Statement<Row, Result> {
  const byDatabase = new WeakMap<object, Map<string, CompiledQuery<Result>>>();

  function compiled(db: Db, rows: Row[]): CompiledQuery<Result> {
    const { adapter } = db.getExecutor();
    const shapes = byDatabase.get(adapter) ?? new Map<string, CompiledQuery<Result>>();
    const fields = Object.keys(rows[0] ?? {});
    const shape = `${rows.length} ${fields}`;
    const known = shapes.get(shape);
    if (known) return known;
    const slots = rows.map((_, row) => Object.fromEntries(fields.map((field) => [field, new Slot(row, field)])));
    const query = build(db, slots as unknown as Rows<Row>).compile();
    byDatabase.set(adapter, shapes.set(shape, query));
    return query;
  }

  return async (db, rows) => {
    const results: Result[] = [];
    for (const some of chunks(rows, rowsAtOnce)) {
      const query = compiled(db, some);
      const parameters = query.parameters.map((value) =>
        value instanceof Slot ? some[value.row]?.[value.field as keyof Row] : value,
      );
      results.push(...(await db.executeQuery<Result>({ ...query, parameters })).rows);
    }
    return results;
  };
}

/** A statement that reads `columns` of those of a run's rows whose `column` is one of some keys. */
export function lookup<Table extends 'blobs' | 'calls' | 'events', Column extends keyof Tables[Table] & string>(
  table: Table,
  column: keyof Tables[Table] & string,
  columns: Column[],
): (db: Db, runId: string, keys: Iterable<string>) => Promise<Pick<Tables[Table], Column>[]> {
  const select = statement((db, rows: Rows<{ runId: string; key: string }>) => {
    const query = sql<Pick<Tables[Table], Column>>`
      select ${sql.join(columns.map((name) => sql.ref(name)))} from ${sql.table(table)}
      where run_id = ${rows[0].runId} and ${sql.ref(column)} in (${sql.join(rows.map(({ key }) => key))})`;
    return { compile: () => query.compile(db) };
  });
  return (db, runId, keys) =>
    select(
      db,
      Array.from(keys, (key) => ({ runId, key })),
    );
}
