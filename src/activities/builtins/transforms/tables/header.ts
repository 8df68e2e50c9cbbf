import { FailureError } from '../../../../plan/failure.ts';
import { type Cell, columnName, isBlank, type Row } from '../../../documents/office/grid.ts';

export interface Column {
  key: string;
  /** Its position in a row's cells. */
  index: number;
}

export type Note = (code: string, message: string) => void;

const sampledRows = 30;

function filled(row: Row): Cell[] {
  return row.cells.filter((cell) => !isBlank(cell));
}

/** Amounts and dates, but not the years that head the columns of a report. */
function looksLikeData(cell: Cell): boolean {
  const text = String(cell);
  return /^[-+(]?\p{Sc}?\d[\d.,:/\sT-]*[%)]?$/u.test(text) && !/^(19|20)\d\d$/.test(text);
}

/** The first row that is not a title or a note above the table. */
export function findHeader(rows: Row[], subject: string, note: Note): Row | undefined {
  const sample = rows.slice(0, sampledRows);
  const counts = sample.map((row) => filled(row).length);
  const width = Math.max(...counts);
  const left = Math.min(...sample.map((row) => row.cells.findIndex((cell) => !isBlank(cell))));
  const widest = sample[counts.indexOf(width)];
  const position = sample.findIndex((row, i) => {
    const count = counts[i] ?? 0;
    if (count === width) return true;
    // A header may leave the corner above its row labels empty.
    if (count === width - 1 && isBlank(row.cells[left]) && sample[i + 1]?.number === row.number + 1) return true;
    const apart = widest && widest.number - row.number > counts.indexOf(width) - i && !widest.cells.some(looksLikeData);
    return count * 2 > width && !apart;
  });
  const [first, header] = [sample[0], sample[position]];
  if (!first || !header || header === first) return first;

  const below = counts.slice(position + 1);
  // One note beside a plain list makes its row the widest.
  const likeList = below.length ? Math.max(...below) === 1 : position > 1 && header.number - first.number === position;
  if (likeList || header.cells.some(looksLikeData)) {
    const doubt = `${subject} has its header in row ${first.number}, with cells missing, or in row ${header.number}`;
    throw new FailureError('ambiguous_file', `${doubt}, below a title. Set headerRow, or range.`);
  }
  note('title_skipped', `Row ${header.number} of ${subject} was taken as the header. Set headerRow to choose another.`);
  return header;
}

function headerText(cell: Cell): string {
  return String(cell ?? '')
    .replace(/\s+/g, ' ')
    .trim();
}

/** Every column with a header or a value. A blank header becomes the column's letter; a repeated one gets a number. */
export function allColumns(header: Row | undefined, rows: Row[], left: number, note: Note): Column[] {
  const used = new Set<number>();
  for (const { cells } of header ? [header, ...rows] : rows) {
    for (let i = 0; i < cells.length; i++) if (!isBlank(cells[i])) used.add(i);
  }
  const written = new Set(header?.cells.map(headerText));
  const repeats = new Map<string, number>();
  return [...used]
    .sort((a, b) => a - b)
    .map((index) => {
      const letter = columnName(left + index);
      const text = headerText(header?.cells[index]);
      const base = text || letter;
      let count = repeats.get(base) ?? 0;
      let key: string;
      do key = ++count === 1 ? base : `${base}_${count}`;
      while (key !== text && written.has(key));
      if (text || count > 1) repeats.set(base, count);
      written.add(key);
      if (header && !text) note('blank_header', `Column ${letter} has no header, so its key is "${key}".`);
      else if (header && key !== text)
        note('duplicate_header', `Column ${letter} repeats "${text}", so its key is "${key}".`);
      return { key, index };
    });
}

/** The position of a header: as it is written, or else in any letter case. */
export function findColumn(header: Row | undefined, wanted: string, subject: string): number {
  const texts = Array.from(header?.cells ?? [], headerText);
  const matching = (fold: (text: string) => string): number[] => {
    const folded = fold(headerText(wanted));
    return texts.flatMap((text, index) => (fold(text) === folded ? [index] : []));
  };
  const exact = matching((text) => text);
  const [index, other] = exact.length ? exact : matching((text) => text.normalize().toLowerCase());
  if (index === undefined) {
    const known = texts.filter(Boolean).slice(0, 30).join(', ') || 'none';
    throw new FailureError('invalid_input', `${subject} has no column "${wanted}". Its headers are: ${known}.`);
  }
  if (other === undefined) return index;
  throw new FailureError(
    'ambiguous_file',
    `${subject} has several columns "${wanted}". Give index: ${index} or ${other}.`,
  );
}
