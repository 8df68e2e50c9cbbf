import { type Options, parse } from 'csv-parse/sync';
import { FailureError, messageOf } from '../../../plan/failure.ts';
import { type Cell, Grid, isBlank, type Range, type Row } from './grid.ts';
import { corrupt } from './office-file.ts';

const delimiters = [',', ';', '\t', '|'];
const sampledRows = 50;
/** What makes a spreadsheet take a cell of a CSV file for a formula. */
const formulaStart = /^(\s*[=+\-@]|[\t\r])/;
const signedAmount = /^[-+]?[\d.,\s]*%?$/;

const lenient: Options = {
  record_delimiter: ['\r\n', '\n', '\r'],
  relax_column_count: true,
  relax_quotes: true,
  ltrim: true,
};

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
  const add = (record: string[]): null => {
    if (++number >= range.top)
      grid.add(
        number,
        record.slice(range.left, range.right + 1).map((cell) => cell.trim()),
      );
    return null;
  };
  try {
    parse(text, { ...lenient, delimiter, on_record: add, ...(range.bottom < Infinity && { to: range.bottom }) });
  } catch (error) {
    throw error instanceof FailureError
      ? error
      : corrupt(filename, `row ${number + 1} is not CSV (${messageOf(error)})`);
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
      const options = { ...lenient, delimiter, skip_empty_lines: true, skip_records_with_error: true, to: sampledRows };
      const widths = parse(start, options).map((record) => record.length);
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
