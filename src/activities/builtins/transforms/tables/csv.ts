import { maxSheetLimits } from '../../../../plan/builtins/transforms/sheet-limits.ts';
import { FailureError } from '../../../../plan/failure.ts';
import { type Cell, checkLimit, Grid, isBlank, type Range, type Row } from '../../../documents/office/grid.ts';
import { corrupt } from '../../../documents/office/office-file.ts';
import { csvRecords } from './csv-records.ts';

const delimiters = [',', ';', '\t', '|'];
const sampledRows = 50;
/** What makes a spreadsheet take a cell of a CSV file for a formula. */
const formulaStart = /^(\s*[=+\-@]|[\t\r])/;
const signedAmount = /^[-+]?[\d.,\s]*%?$/;

/** Every cell is text, and a row keeps its empty cells. */
export function readCsv(
  bytes: Uint8Array,
  filename: string,
  range: Range,
  settings: { encoding: string; delimiter?: string | undefined },
): { rows: Row[]; delimiter: string } {
  const whole = decode(bytes, filename, settings.encoding);
  // Excel's own way to name the separator, on a line that it does not show.
  const [hint = '', hinted] = /^sep=(.)\1*\r?\n/i.exec(whole) ?? [];
  const text = whole.slice(hint.length);
  const delimiter = settings.delimiter ?? hinted ?? delimiterOf(text, filename);
  const grid = new Grid(filename);
  let number = 0;
  for (const record of csvRecords(text, delimiter)) {
    if (++number > range.bottom) break;
    if (record === 'unclosed') throw corrupt(filename, `a quote in row ${number} is never closed`);
    checkLimit(filename, record.length, 'maxColumns', maxSheetLimits.maxColumns);
    if (number >= range.top) grid.add(number, record.slice(range.left, range.right + 1));
  }
  return { rows: grid.rows, delimiter };
}

function decode(bytes: Uint8Array, filename: string, encoding: string): string {
  let text: string;
  try {
    const decoder = new TextDecoder(encoding, { fatal: true });
    // Unless it streams, Node 20 reads windows-1252 as Latin-1, which has no euro sign.
    text = decoder.decode(bytes, { stream: true }) + decoder.decode();
  } catch (error) {
    if (error instanceof RangeError) throw new FailureError('invalid_input', `The encoding ${encoding} is not known.`);
    text = '\0';
  }
  if (text.includes('\0') || text.startsWith('%PDF-') || /^\s*<(\?xml|!doctype|html|table)\b/i.test(text)) {
    const advice = 'If it is CSV in another encoding, set encoding, such as windows-1252 or utf-16le.';
    throw new FailureError('unsupported_file', `${filename} is neither XLSX nor CSV in ${encoding}. ${advice}`);
  }
  if (!text.trim()) throw new FailureError('empty_file', `${filename} is empty.`);
  return text;
}

/** The separator that splits the most rows, the most evenly. */
function delimiterOf(text: string, filename: string): string {
  const start = text.trimStart().slice(0, 200_000);
  const [best, next] = delimiters
    .filter((delimiter) => start.includes(delimiter))
    .map((delimiter) => {
      const widths = widthsOf(start, delimiter);
      const split = widths.filter((width) => width > 1);
      const even = Math.max(0, ...split.map((width) => split.filter((other) => other === width).length));
      return {
        delimiter,
        score: split.length * 3 < widths.length ? 0 : split.length + even,
        width: Math.max(...widths),
      };
    })
    .sort((a, b) => b.score - a.score || b.width - a.width);
  if (!best?.score) return ',';
  if (best.score !== next?.score || best.width !== next.width) return best.delimiter;
  const both = [best, next].map(({ delimiter }) => JSON.stringify(delimiter)).join(' or by ');
  throw new FailureError('ambiguous_file', `The cells of ${filename} could be separated by ${both}. Set delimiter.`);
}

function widthsOf(text: string, delimiter: string): number[] {
  const widths: number[] = [];
  for (const record of csvRecords(text, delimiter)) {
    if (record === 'unclosed' || widths.length === sampledRows) break;
    if (!record.every(isBlank)) widths.push(record.length);
  }
  return widths;
}

/** With the byte order mark that Excel needs to read UTF-8. */
export function writeCsv(rows: Cell[][]): Buffer {
  return Buffer.from(`\ufeff${rows.map((cells) => `${cells.map(csvField).join(',')}\r\n`).join('')}`);
}

function csvField(cell: Cell): string {
  if (isBlank(cell)) return '';
  if (typeof cell !== 'string') return String(cell);
  const text = formulaStart.test(cell) && !signedAmount.test(cell) ? `'${cell}` : cell;
  return /[",;\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}
