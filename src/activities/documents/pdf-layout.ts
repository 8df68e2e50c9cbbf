import type { TextItem } from 'pdfjs-dist/types/src/display/api.js';

const maxColumns = 400;

/** The text in the order in which the file draws it, with an empty line where the page leaves a gap. */
export function readingOrder(items: TextItem[]): string {
  let text = '';
  let last: TextItem | undefined;
  let broken = false;
  for (const item of items) {
    if (item.str) {
      if (last && broken) text += Math.abs(last.transform[5] - item.transform[5]) > 2 * last.height ? '\n\n' : '\n';
      text += item.str;
      if (item.height) last = item;
      broken = false;
    }
    broken ||= item.hasEOL;
  }
  return text.trim();
}

/** The text from top to bottom, padded with spaces so that columns line up. `toView` applies the page's rotation. */
export function spatial(items: TextItem[], toView: (x: number, y: number) => number[]): string {
  const runs = items
    .filter((item) => item.str.trim())
    .map(({ str, width, height, transform }) => {
      const [x = 0, y = 0] = toView(transform[4], transform[5]);
      return { str, width, height, x, y };
    })
    .sort((a, b) => a.y - b.y);
  const left = runs.reduce((least, run) => Math.min(least, run.x), Number.POSITIVE_INFINITY);
  const letterWidths = runs.map((run) => run.width / run.str.length).sort((a, b) => a - b);
  const letter = letterWidths[letterWidths.length >> 2] || 5;

  const rows: (typeof runs)[] = [];
  let top = Number.NEGATIVE_INFINITY;
  for (const run of runs) {
    if (run.y - top > run.height / 2) {
      if (rows.length && run.y - top > 2 * run.height) rows.push([]);
      rows.push([]);
      top = run.y;
    }
    rows.at(-1)?.push(run);
  }
  const lines = rows.map((row) => {
    let line = '';
    let end = Number.NEGATIVE_INFINITY;
    for (const run of row.sort((a, b) => a.x - b.x)) {
      const column = Math.min(Math.round((run.x - left) / letter), maxColumns);
      const touches = run.x - end < letter / 4;
      if (!touches) line += ' '.repeat(Math.max(column - line.length, line ? 1 : 0));
      line += run.str;
      end = run.x + run.width;
    }
    return line;
  });
  return lines.join('\n');
}
