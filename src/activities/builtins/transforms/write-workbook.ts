import writeXlsxFile, { type Cell } from 'write-excel-file/node';
import type { jsonToXlsx } from '../../../plan/builtins/transforms/json-to-xlsx.ts';
import { maxSheetLimits } from '../../../plan/builtins/transforms/sheet-limits.ts';
import { FailureError } from '../../../plan/failure.ts';
import { own } from '../../../plan/json.ts';
import type { InputOf } from '../../tool-context.ts';
import { encodeCellText } from './cell-text.ts';
import { checkLimit, checkSize } from './grid.ts';
import { earliestDay, readIsoDate } from './number-format.ts';

export type WorkbookInput = InputOf<typeof jsonToXlsx>;
type Table = NonNullable<WorkbookInput['sheets']>[number];
type Column = Table['columns'][number];

export interface Written {
  bytes: Uint8Array;
  sheets: { name: string; rowCount: number }[];
}

const plainNumber = /^[-+]?(\d+(\.\d*)?|\.\d+)(e[-+]?\d{1,2})?$/i;

export async function writeWorkbook(input: WorkbookInput): Promise<Written> {
  const limits = { ...maxSheetLimits, ...input.limits };
  const tables: Table[] = input.sheets ?? [{ columns: input.columns ?? [], rows: input.rows ?? [] }];
  const named = tables.map((table, i) => ({ ...table, name: table.name ?? `Sheet${i + 1}` }));
  checkLimit('The workbook', named.length, 'maxSheets', limits.maxSheets);
  checkNames(named.map(({ name }) => name));
  let cells = 0;
  for (const { name, rows, columns } of named) {
    checkSize(`The sheet ${name}`, { rows: rows.length, columns: columns.length }, limits);
    cells += rows.length * columns.length;
  }
  checkLimit('The workbook', cells, 'maxCells', limits.maxCells);

  const sheets = named.map(({ name, rows, columns }) => ({
    sheet: name,
    stickyRowsCount: 1,
    columns: columns.map((column) => ({ width: widthOf(column, rows) })),
    data: [
      columns.map(
        ({ key, header = key }): Cell => ({ value: encodeCellText(header, () => 'A header'), fontWeight: 'bold' }),
      ),
      ...rows.map((row, i) =>
        columns.map(({ key, type }) => cellOf(own(row, key), type, () => `rows[${i}].${key} of ${name}`)),
      ),
    ],
  }));
  const bytes = await writeXlsxFile(sheets).toBuffer();
  return { bytes, sheets: named.map(({ name, rows }) => ({ name, rowCount: rows.length })) };
}

function checkNames(names: string[]): void {
  const taken = new Set<string>();
  for (const name of names) {
    if (!name.trim() || name.length > 31 || /[\\/?*[\]:\p{Cc}]|^'|'$/u.test(name)) {
      const rule = "A name has 1 to 31 characters, none of \\ / ? * [ ] :, and no ' at either end.";
      throw new FailureError('invalid_input', `A sheet cannot be named "${name}". ${rule}`);
    }
    if (taken.has(name.toLowerCase())) throw new FailureError('invalid_input', `Two sheets are named "${name}".`);
    taken.add(name.toLowerCase());
  }
}

/** A date or a number that is wider than its column shows as ####. */
function widthOf({ key, header = key }: Column, rows: Table['rows']): number {
  const lengths = rows.slice(0, 200).map((row) => JSON.stringify(own(row, key) ?? 0).length);
  return Math.min(Math.max(12, header.length + 2, ...lengths), 60);
}

function cellOf(value: unknown, type: Column['type'], where: () => string): Cell {
  if (value === undefined || value === null || value === '') return null;
  if (typeof value === 'object') {
    const kind = Array.isArray(value) ? 'a list' : 'an object';
    throw new FailureError('invalid_input', `${where()} is ${kind}, and a cell holds one plain value.`);
  }
  const text = String(value);
  const wanted = type ?? typeof value;
  if (wanted === 'string') return encodeCellText(text, where);
  const cell = typeof value === wanted ? (value as number | boolean) : converted(text.trim(), wanted);
  if (cell !== undefined) return cell;
  const expected = wanted === 'date' ? `a date such as 2027-01-31, from ${earliestDay} on` : `a ${wanted}`;
  throw new FailureError(
    'invalid_input',
    `${where()} is ${JSON.stringify(value).slice(0, 60)}, which is not ${expected}.`,
  );
}

function converted(text: string, type: string): Cell {
  if (type === 'number') return plainNumber.test(text) && Number.isFinite(Number(text)) ? Number(text) : undefined;
  if (type === 'boolean') return /^(true|false)$/i.test(text) ? text.length === 4 : undefined;
  const value = readIsoDate(text);
  return value && { value, type: Date, format: text.includes(':') ? 'yyyy-mm-dd hh:mm:ss' : 'yyyy-mm-dd' };
}
