import { type Cell, isBlank, type Row } from '../../../documents/office/grid.ts';
import { readDecimal } from '../decimal.ts';
import type { Column, Note } from './header.ts';

/** Points out what a later step may take for ordinary data. Nothing is changed or dropped. */
export function noteDoubts(rows: Row[], columns: Column[], raw: boolean, note: Note): void {
  const last = rows.at(-1);
  const label = last?.cells.find((cell) => !isBlank(cell));
  if (last && /^((grand |sub)?totals?|sum):?$/i.test(String(label).trim())) {
    note('total_row', `Row ${last.number} looks like a total, and was read as data. Set range to leave it out.`);
  }
  for (const { key, index } of raw ? columns : []) {
    const text = rows.find(({ cells }) => typeof cells[index] === 'string' && cells[index] !== '');
    if (!text) continue;
    const mixed = rows.some(({ cells }) => typeof cells[index] === 'number');
    if (!mixed && !rows.every(({ cells }) => isBlank(cells[index]) || isAmount(cells[index]))) continue;
    const example = `"${String(text.cells[index]).slice(0, 40)}" in row ${text.number}`;
    const what = mixed ? 'has text among its numbers' : 'holds numbers written as text';
    note('text_in_numbers', `The column ${key} ${what}, such as ${example}. They are given as text.`);
  }
}

/** Digits alone may well be a code. */
function isAmount(cell: Cell): boolean {
  const text = String(cell)
    .replace(/[\p{Sc}%]/gu, '')
    .trim();
  return (readDecimal(text, '.') ?? readDecimal(text, ',')) !== undefined && !/^\d+$/.test(String(cell));
}
