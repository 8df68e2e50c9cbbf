import type { jsonToXlsx } from '../../../../plan/builtins/transforms/json-to-xlsx.ts';
import { maxSheetLimits } from '../../../../plan/builtins/transforms/sheet-limits.ts';
import { FailureError } from '../../../../plan/failure.ts';
import { own } from '../../../../plan/json.ts';
import { cellXml } from '../../../documents/office/cell-xml.ts';
import { checkLimit, checkSize, columnName } from '../../../documents/office/grid.ts';
import { newWorkbook, styles } from '../../../documents/office/new-workbook.ts';
import { dateSerial, earliestDay } from '../../../documents/office/number-format.ts';
import type { InputOf } from '../../../tool-context.ts';

export type WorkbookInput = InputOf<typeof jsonToXlsx>;
type Table = NonNullable<WorkbookInput['sheets']>[number];
type Column = Table['columns'][number];

export interface Written {
  bytes: Uint8Array;
  sheets: { name: string; rowCount: number }[];
}

const plainNumber = /^[-+]?(\d+(\.\d*)?|\.\d+)(e[-+]?\d{1,2})?$/i;

export function writeWorkbook(input: WorkbookInput): Written {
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

  const bytes = newWorkbook(
    named.map((table) => ({
      name: table.name,
      widths: table.columns.map((column) => widthOf(column, table.rows)),
      rows: rowsOf(table),
    })),
  );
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

function rowsOf({ name, columns, rows }: Required<Table>): string[] {
  const lettered = columns.map((column, i) => ({ ...column, letter: columnName(i) }));
  const headers = lettered.map(({ key, header = key, letter }) =>
    cellXml(` r="${letter}1"${styles.bold}`, header, () => 'A header'),
  );
  const body = rows.map((row, i) =>
    lettered
      .map(({ key, type, letter }) =>
        cellOf(own(row, key), type, `${letter}${i + 2}`, () => `rows[${i}].${key} of ${name}`),
      )
      .join(''),
  );
  return [headers.join(''), ...body];
}

function cellOf(value: unknown, type: Column['type'], reference: string, where: () => string): string {
  if (value === undefined || value === null || value === '') return '';
  if (typeof value === 'object') {
    const kind = Array.isArray(value) ? 'a list' : 'an object';
    throw new FailureError('invalid_input', `${where()} is ${kind}, and a cell holds one plain value.`);
  }
  const text = String(value);
  const plain = !type || type === typeof value ? (value as string | number | boolean) : converted(text, type);
  const style = type !== 'date' ? '' : text.includes(':') ? styles.dateTime : styles.date;
  if (plain !== undefined) return cellXml(` r="${reference}"${style}`, plain, where);
  const expected = type === 'date' ? `a date such as 2027-01-31, from ${earliestDay} on` : `a ${type}`;
  throw new FailureError(
    'invalid_input',
    `${where()} is ${JSON.stringify(value).slice(0, 60)}, which is not ${expected}.`,
  );
}

function converted(written: string, type: NonNullable<Column['type']>): string | number | boolean | undefined {
  const text = written.trim();
  switch (type) {
    case 'string':
      return written;
    case 'number':
      return plainNumber.test(text) && Number.isFinite(Number(text)) ? Number(text) : undefined;
    case 'boolean':
      return /^(true|false)$/i.test(text) ? text.length === 4 : undefined;
    case 'date':
      return dateSerial(text, false);
  }
}
