import { type SelectQueryBuilder, sql } from 'kysely';
import { largestPage, type Page, type Paging } from '../plan/page.ts';
import { Refusal } from '../plan/refusal.ts';
import type { Tables } from './tables.ts';

const defaultLimit = 50;

export function limitOf({ limit = defaultLimit }: Paging): number {
  if (Number.isInteger(limit) && limit >= 1 && limit <= largestPage) return limit;
  throw new Refusal('invalid_input', `limit must be a whole number from 1 to ${largestPage}.`);
}

/** A cursor is the time and the ids of a page's last row. */
export function readCursor(cursor: string): [number, string, string] {
  const [time, first = '', second = ''] = Buffer.from(cursor, 'base64url').toString().replaceAll('\0', '').split('\n');
  if (!/^\d+$/.test(time ?? '')) throw new Refusal('invalid_input', 'cursor must be the "next" of an earlier page.');
  return [Number(time), first, second];
}

export function pageOf<Row, Item>(rows: Row[], items: Item[], limit: number, key: (row: Row) => unknown[]): Page<Item> {
  const last = rows.length > limit ? rows[limit - 1] : undefined;
  return { items: items.slice(0, limit), next: last ? Buffer.from(key(last).join('\n')).toString('base64url') : null };
}

/** A page of runs or experiments, of one workflow if the filter names it. */
export async function newestFirst<Table extends 'runs' | 'experiments', Row extends { id: string; created_at: number }>(
  all: SelectQueryBuilder<Tables, Table, Row>,
  filter: Paging & { workflow?: string },
): Promise<Page<Row>> {
  const limit = limitOf(filter);
  let query = all.orderBy(sql`created_at`, 'desc').orderBy(sql`id`, 'desc');
  if (filter.workflow !== undefined)
    query = query.where(sql<boolean>`workflow = ${filter.workflow.replaceAll('\0', '?')}`);
  if (filter.cursor) {
    const [time, id] = readCursor(filter.cursor);
    query = query.where(sql<boolean>`(created_at, id) < (${time}, ${id})`);
  }
  const rows = (await query.limit(limit + 1).execute()) as Row[];
  return pageOf(rows, rows, limit, (row) => [row.created_at, row.id]);
}
