import { styleText } from 'node:util';

export type Style = 'bold' | 'dim' | 'red' | 'green' | 'yellow' | 'cyan';

/** Control characters, and those that reorder the text around them. */
const unsafe = /(?![\n\t])[\p{Cc}\u202A-\u202E\u2066-\u2069]/gu;

// A reader that has seen enough, such as `head`, is no error.
for (const stream of [process.stdout, process.stderr]) {
  stream.on('error', (error: NodeJS.ErrnoException) => {
    if (error.code !== 'EPIPE') process.exit(1);
  });
}

/** Spells out what a terminal would obey. The spelling is JSON's, so JSON keeps its value. */
export function printable(text: string): string {
  return text
    .replaceAll('\r\n', '\n')
    .replace(unsafe, (found) => `\\u${found.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

export function oneLine(text: string, width: number): string {
  const line = printable(text.slice(0, width * 4).replace(/\s+/g, ' '));
  return line.length > width ? `${line.slice(0, width - 1)}…` : line;
}

/** For standard error. */
export function paint(style: Style | undefined, text: string): string {
  const coloured = style && process.stderr.isTTY && process.stderr.hasColors();
  return coloured ? styleText(style, text, { validateStream: false }) : text;
}

/** A result, on standard output. */
export function print(text: string): void {
  process.stdout.write(`${printable(text)}\n`);
}

export function printJson(value: unknown): void {
  print(JSON.stringify(value, null, 2));
}

/** Progress or an error, on standard error. */
export function note(text: string, style?: Style): void {
  process.stderr.write(`${paint(style, printable(text))}\n`);
}

export function table(rows: string[][]): string {
  const cells = rows.map((row) => row.map((cell) => oneLine(cell, 100)));
  const widths = (cells[0] ?? []).map((_, i) => cells.reduce((most, row) => Math.max(most, row[i]?.length ?? 0), 0));
  const line = (row: string[]): string => row.map((cell, i) => cell.padEnd(widths[i] ?? 0)).join('  ');
  return cells.map((row) => line(row).trimEnd()).join('\n');
}

export async function flush(): Promise<void> {
  await Promise.all([process.stdout, process.stderr].map((stream) => new Promise((done) => stream.write('', done))));
}
