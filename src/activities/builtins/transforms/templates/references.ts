import { columnIndex, columnName } from '../../../documents/office/grid.ts';

/** The rows of one sheet of a template that repeat, by number, and how many times each does. */
export type Repeats = Map<number, number>;

interface End {
  column: string;
  row: number;
  fixedColumn: boolean;
  fixedRow: boolean;
}

const lastRow = 1_048_576;
const cell = String.raw`\$?[A-Z]{1,3}\$?\d+`;
const sheetName = String.raw`'(?:[^']|'')+'|(?:\[\d+\])?[\p{L}\d_.]+`;
const area = String.raw`${cell}(?::${cell})?|\$?\d+:\$?\d+|\$?[A-Z]{1,3}:\$?[A-Z]{1,3}`;
/** Strings and the brackets of table references are matched only to step over them. */
const reference = new RegExp(
  String.raw`"[^"]*"|(?<![\p{L}\d_.$])(?:(${sheetName})!)?(${area})(?![\p{L}\d_.(!\[])|\[[^\]]*\]`,
  'gu',
);

/** Where a template's row lands: its first copy, or its last. */
export function movedRow(row: number, repeats: Repeats | undefined, copy: 'first' | 'last' = 'first'): number {
  let moved = row;
  for (const [at, count] of repeats ?? []) if (at < row || (at === row && copy === 'last')) moved += count - 1;
  return Math.min(moved, lastRow);
}

function rewrite(formula: string, change: (ends: End[], sheet: string | undefined) => void): string {
  return formula.replace(reference, (whole, sheet: string | undefined, text: string | undefined) => {
    if (!text) return whole;
    const ends = text.split(':').map((end): End => {
      const column = end.replace(/[$\d]/g, '');
      const row = Number(end.replace(/\D/g, ''));
      return { column, row, fixedColumn: /\$[A-Z]/.test(end), fixedRow: /\$\d/.test(end) };
    });
    change(ends, sheet?.replace(/^'|'$/g, '').replaceAll("''", "'"));
    const written = ends.map(
      (end) => `${end.fixedColumn ? '$' : ''}${end.column}${end.fixedRow ? '$' : ''}${end.row || ''}`,
    );
    return `${sheet ? `${sheet}!` : ''}${written.join(':')}`;
  });
}

/** A formula as it reads when it is copied so many rows down and columns to the right. */
export function copied(formula: string, rows: number, columns: number): string {
  return rewrite(formula, (ends) => {
    for (const end of ends) {
      if (end.row && !end.fixedRow) end.row += rows;
      if (end.column && !end.fixedColumn) end.column = columnName(columnIndex(end.column) + columns);
    }
  });
}

export interface Place {
  /** Undefined is the sheet that the references are written in. */
  repeatsOf(sheet: string | undefined): Repeats | undefined;
  /** For a formula in a repeated row: that row, and which copy of it, from 0. */
  within?: { row: number; copy: number } | undefined;
  /** A lone cell of a repeated row stands for all of its copies, as in the range of a conditional format. */
  spread?: boolean;
}

/** Follows the rows as they move. A range that ends on a repeated row grows to cover its copies. */
export function moved(formula: string, { repeatsOf, within, spread }: Place): string {
  return rewrite(formula, (ends, sheet) => {
    const repeats = repeatsOf(sheet);
    const [first] = ends;
    if (spread && first && ends.length === 1 && repeats?.has(first.row)) ends.push({ ...first });
    for (const [position, end] of ends.entries()) {
      const ownRow = within?.row === end.row && !end.fixedRow && repeats === repeatsOf(undefined);
      end.row = ownRow
        ? movedRow(end.row, repeats) + within.copy
        : movedRow(end.row, repeats, position ? 'last' : 'first');
    }
  });
}
