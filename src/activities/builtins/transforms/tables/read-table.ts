import { maxSheetLimits, type SheetLimits } from '../../../../plan/builtins/transforms/sheet-limits.ts';
import type { xlsxToJson } from '../../../../plan/builtins/transforms/xlsx-to-json.ts';
import { FailureError } from '../../../../plan/failure.ts';
import {
  checkLimit,
  checkSize,
  isBlank,
  parseRange,
  type Range,
  type Row,
  wholeSheet,
} from '../../../documents/office/grid.ts';
import { checkOfficeFile, isOfficeFile } from '../../../documents/office/office-file.ts';
import { readSheet } from '../../../documents/office/sheets.ts';
import { openWorkbook, type Sheet } from '../../../documents/office/workbook.ts';
import type { InputOf } from '../../../tool-context.ts';
import { readCsv, writeCsv } from './csv.ts';
import { typeCells } from './csv-values.ts';
import { noteDoubts } from './doubts.ts';
import { allColumns, type Column, findColumn, findHeader, type Note } from './header.ts';

export type TableInput = InputOf<typeof xlsxToJson>;

export interface TableResult {
  /** The step's output. Text crosses between threads faster than many small objects. */
  json: string;
  csv?: Uint8Array;
  warnings: string[];
}

interface Reading {
  filename: string;
  settings: TableInput;
  range: Range;
  limits: SheetLimits;
  note: Note;
}

/** `delimiter` is there for a CSV file. */
type Source = { name: string; index: number; rows: Row[]; delimiter?: string };

const maxDiagnostics = 20;

export function readTable(bytes: Uint8Array, filename: string, settings: TableInput): TableResult {
  const diagnostics: { code: string; message: string }[] = [];
  const reading: Reading = {
    filename,
    settings,
    range: settings.range ? parseRange(settings.range) : wholeSheet,
    limits: { ...maxSheetLimits, ...settings.limits },
    note: (code, message) => void (diagnostics.length < maxDiagnostics && diagnostics.push({ code, message })),
  };
  const source: Source =
    isOfficeFile(bytes) || /\.xls[xm]$/i.test(filename)
      ? fromWorkbook(bytes, reading)
      : { name: filename, index: 0, ...readCsv(bytes, filename, reading.range, settings) };

  const header = headerOf(source.rows, reading);
  const filled = source.rows.filter((row) => row.number > (header?.number ?? 0));
  const columns =
    settings.columns?.map(({ key, index, header: text }) => ({
      key,
      index: index ?? findColumn(header, text ?? key, filename),
    })) ?? allColumns(header, filled, reading.range.left, reading.note);
  const rows =
    settings.blankRows === 'keep' ? withBlankRows(filled, (header?.number ?? reading.range.top - 1) + 1) : filled;
  checkSize(filename, { rows: rows.length, columns: columns.length }, reading.limits);

  const { delimiter } = source;
  if (delimiter && header) refuseOverflow(header, rows, filename);
  if (delimiter && settings.valueMode === 'raw') {
    typeCells(rows, columns, { filename, delimiter, decimalSeparator: settings.decimalSeparator });
  }

  noteDoubts(rows, columns, settings.valueMode === 'raw', reading.note);

  const keys = columns.map(({ key }) => key);
  const { name, index } = source;
  const sheet = { name, index, headerRow: header?.number ?? null, columns: keys, rowCount: rows.length };
  const output = { rows: objectsOf(rows, columns, settings), ...(settings.includeMetadata && { sheet, diagnostics }) };
  const csv =
    settings.outputCsv && writeCsv([keys, ...rows.map(({ cells }) => columns.map(({ index }) => cells[index]))]);
  return { json: JSON.stringify(output), ...(csv && { csv }), warnings: diagnostics.map(({ message }) => message) };
}

function fromWorkbook(bytes: Uint8Array, { filename, settings, range, limits, note }: Reading): Source {
  const workbook = openWorkbook(checkOfficeFile(bytes, filename), filename);
  checkLimit(filename, workbook.sheets.length, 'maxSheets', limits.maxSheets);
  const sheet = chooseSheet(workbook.sheets, settings.sheet);
  if (!sheet) {
    const names = workbook.sheets.map(({ name }) => name).join(', ');
    const wanted = JSON.stringify(settings.sheet);
    throw new FailureError('invalid_input', `${filename} has no sheet ${wanted}. Its sheets, from 0, are: ${names}.`);
  }
  if (settings.sheet === undefined && workbook.sheets.filter(({ hidden }) => !hidden).length > 1) {
    note('other_sheets', `${filename} has several sheets, and ${sheet.name} was read. Set sheet to choose.`);
  }
  const { rows, errors, uncomputed } = readSheet(workbook, sheet, range, settings.valueMode);
  const listed = (cells: string[]): string => cells.slice(0, 5).join(', ') + (cells.length > 5 ? ' and more' : '');
  if (errors.length) note('error_value', `Errors such as #N/A are given as text: ${listed(errors)}.`);
  if (uncomputed.length)
    note('formula_not_computed', `Formulas with no saved result read as blank: ${listed(uncomputed)}.`);
  return { name: sheet.name, index: workbook.sheets.indexOf(sheet), rows };
}

function chooseSheet(sheets: Sheet[], wanted: string | number | undefined): Sheet | undefined {
  if (wanted === undefined) return sheets.find(({ hidden }) => !hidden) ?? sheets[0];
  if (typeof wanted === 'number') return sheets[wanted];
  return sheets.find(({ name }) => name.trim().toLowerCase() === wanted.trim().toLowerCase());
}

function headerOf(rows: Row[], { filename, settings: { headerRow, range }, note }: Reading): Row | undefined {
  if (headerRow === false) return undefined;
  if (headerRow === undefined) return findHeader(rows, filename, note);
  const header = rows.find((row) => row.number === headerRow);
  if (header) return header;
  const why = range ? `empty, or outside the range ${range}` : 'empty';
  throw new FailureError('invalid_input', `headerRow is ${headerRow}, but that row of ${filename} is ${why}.`);
}

/** A separator inside an unquoted cell pushes the rest of its row under the wrong headers. */
function refuseOverflow(header: Row, rows: Row[], filename: string): void {
  const width = header.cells.length;
  const row = rows.find(({ cells }) => cells.length > width && !cells.slice(width).every(isBlank));
  if (!row) return;
  const cause = `Row ${row.number} of ${filename} has ${row.cells.length} cells, but the header has ${width}.`;
  throw new FailureError(
    'ambiguous_file',
    `${cause} Quote cells that hold the separator, or set delimiter or headerRow.`,
  );
}

function withBlankRows(rows: Row[], first: number): Row[] {
  const byNumber = new Map(rows.map((row) => [row.number, row]));
  const length = (rows.at(-1)?.number ?? 0) - first + 1;
  return Array.from({ length }, (_, i) => byNumber.get(first + i) ?? { number: first + i, cells: [] });
}

function objectsOf(rows: Row[], columns: Column[], { blankCells }: TableInput): object[] {
  const blank = blankCells === 'empty-string' ? '' : blankCells === 'omit' ? undefined : null;
  // Copying an object that already owns every key keeps `__proto__` a plain key.
  const empty: Record<string, unknown> = Object.fromEntries(columns.map(({ key }) => [key, blank]));
  return rows.map(({ cells }) => {
    const object = { ...empty };
    for (const { key, index } of columns) if (!isBlank(cells[index])) object[key] = cells[index];
    return object;
  });
}
