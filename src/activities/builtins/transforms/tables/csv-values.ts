import { FailureError } from '../../../../plan/failure.ts';
import type { Row } from '../../../documents/office/grid.ts';
import { type DecimalMark, readDecimal } from '../decimal.ts';
import type { Column } from './header.ts';

/** Leading zeros, or more digits than a number holds: its column is one of codes, not amounts. */
const code = /^(0\d+|\d{16,})$/;

/** Turns the cells of a CSV file that are plainly numbers or booleans into those, in place. */
export function typeCells(
  rows: Row[],
  columns: Column[],
  file: { filename: string; delimiter: string; decimalSeparator: DecimalMark | undefined },
): void {
  const textAt = (row: Row, index: number): string => String(row.cells[index] ?? '');
  const typed = columns
    .filter(({ index }) => !rows.some((row) => code.test(textAt(row, index))))
    .map((column) => ({ ...column, marks: marksIn(rows.map((row) => textAt(row, column.index))) }));
  const inFile = new Set(typed.flatMap(({ marks }) => [...marks]));
  if (!inFile.size && file.delimiter === ',') inFile.add('.');

  for (const { index, key, marks } of typed) {
    const known = marks.size ? marks : inFile;
    const mark = file.decimalSeparator ?? (known.size === 1 ? [...known][0] : undefined);
    for (const row of rows) {
      const text = row.cells[index];
      if (typeof text !== 'string' || !text) continue;
      const point = readDecimal(text, mark ?? '.');
      const comma = mark ? point : readDecimal(text, ',');
      if (point !== undefined && comma !== undefined && point !== comma) {
        const where = `In ${file.filename}, "${text}" (row ${row.number}, column ${key})`;
        const advice = 'Set decimalSeparator, or valueMode: displayed to keep the text.';
        throw new FailureError('ambiguous_file', `${where} could be ${point} or ${comma}. ${advice}`);
      }
      row.cells[index] = point ?? comma ?? (/^(true|false)$/i.test(text) ? text.length === 4 : text);
    }
  }
}

/** The decimal marks that some of the texts can only be read with. */
function marksIn(texts: string[]): Set<DecimalMark> {
  const marks = new Set<DecimalMark>();
  for (const text of texts) {
    if (!/[.,]/.test(text)) continue;
    const point = readDecimal(text, '.') !== undefined;
    if (point !== (readDecimal(text, ',') !== undefined)) marks.add(point ? '.' : ',');
  }
  return marks;
}
