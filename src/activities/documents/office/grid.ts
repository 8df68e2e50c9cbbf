import { maxSheetLimits, type SheetLimits } from '../../../plan/builtins/transforms/sheet-limits.ts';
import { FailureError } from '../../../plan/failure.ts';

/** An empty cell is absent or `''`. */
export type Cell = string | number | boolean | undefined;

/** A row with something in it. `number` counts from 1; `cells` starts at the first column of the range. */
export interface Row {
  number: number;
  cells: Cell[];
}

/** Inclusive. Rows count from 1 and columns from 0. */
export interface Range {
  top: number;
  bottom: number;
  left: number;
  right: number;
}

export const wholeSheet: Range = { top: 1, bottom: Infinity, left: 0, right: Infinity };

export function isBlank(cell: Cell): cell is undefined | '' {
  return cell === undefined || cell === '';
}

/** The column, from 0, of a reference such as `AB12`. */
export function columnIndex(reference: string): number {
  let column = 0;
  for (let i = 0; reference.charCodeAt(i) >= 65; i++) column = column * 26 + (reference.charCodeAt(i) & 31);
  return column - 1;
}

export function columnName(index: number): string {
  return (index < 26 ? '' : columnName(Math.floor(index / 26) - 1)) + String.fromCharCode(65 + (index % 26));
}

export function parseRange(text: string): Range {
  const [from = '', to] = text.replaceAll('$', '').split(':');
  const rowOf = (reference: string): number => Number(reference.replace(/\D+/, ''));
  const range = {
    top: rowOf(from) || 1,
    bottom: (to && rowOf(to)) || Infinity,
    left: columnIndex(from),
    right: to ? columnIndex(to) : Infinity,
  };
  if (range.top <= range.bottom && range.left <= range.right) return range;
  throw new FailureError('invalid_input', `The range ${text} must run from its top left cell to its bottom right.`);
}

export function checkLimit(subject: string, count: number, name: keyof SheetLimits, limit: number): void {
  if (count <= limit) return;
  const what = name.slice(3).toLowerCase();
  throw new FailureError('file_too_large', `${subject} has more than ${limit} ${what} (limits.${name}).`);
}

export function checkSize(subject: string, size: { rows: number; columns: number }, limits: SheetLimits): void {
  checkLimit(subject, size.rows, 'maxRows', limits.maxRows);
  checkLimit(subject, size.columns, 'maxColumns', limits.maxColumns);
  checkLimit(subject, size.rows * size.columns, 'maxCells', limits.maxCells);
}

/** Collects the rows that hold something, and stops a reader as soon as there are too many cells. */
export class Grid {
  readonly rows: Row[] = [];
  private size = 0;

  constructor(private readonly filename: string) {}

  add(number: number, cells: Cell[]): void {
    if (cells.every(isBlank)) return;
    // The first row is taken for the header, which the limit leaves out.
    if (this.rows.length) this.size += cells.length;
    checkLimit(this.filename, this.size, 'maxCells', maxSheetLimits.maxCells);
    this.rows.push({ number, cells });
  }
}
