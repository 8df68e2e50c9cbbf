import { maxSheetLimits } from '../../../../plan/builtins/transforms/sheet-limits.ts';

/**
 * Splits CSV text into records of any length. A quote is special only at the start of a cell, after any spaces, so that
 * `5" nails` is plain text. Gives `unclosed` and stops at a quoted cell that never ends. A record is cut off one cell
 * past the widest sheet.
 */
export function* csvRecords(text: string, delimiter: string): Generator<string[] | 'unclosed'> {
  const separator = delimiter.charCodeAt(0);
  let cells: string[] = [];
  let at = 0;
  while (at <= text.length) {
    while (text[at] === ' ' && delimiter !== ' ') at++;
    const opening = at;
    if (text[at] === '"') {
      do at = text.indexOf('"', at + 1) + 1;
      while (at && text[at] === '"');
      if (!at) return yield 'unclosed';
    }
    const closed = at;
    for (let code = text.charCodeAt(at); at < text.length && code !== separator && code !== 10 && code !== 13; ) {
      code = text.charCodeAt(++at);
    }
    // In `"Best" nails` the quotes are part of the text.
    const quoted = closed > opening && !text.slice(closed, at).trim();
    const cell = quoted ? text.slice(opening + 1, closed - 1).replaceAll('""', '"') : text.slice(opening, at).trim();
    if (cells.length <= maxSheetLimits.maxColumns) cells.push(cell);
    if (text[at] !== delimiter) {
      yield cells;
      cells = [];
    }
    at += text[at] === '\r' && text[at + 1] === '\n' ? 2 : 1;
  }
}
