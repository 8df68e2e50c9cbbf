import { LineCounter } from 'yaml';

export interface Diagnostic {
  file: string;
  /** From 1, as is `column`. */
  line: number;
  column: number;
  severity: 'error' | 'warning';
  /** In snake case, such as `unknown_key`. */
  code: string;
  message: string;
  /** The line of the file. */
  source: string;
  /** The likely fix, as a sentence. */
  fix?: string;
}

/** A position in `Diagnostics.text`. */
export interface Place {
  offset: number;
}

export const startOfFile: Place = { offset: 0 };

const maxDiagnostics = 500;
const shownWidth = 160;

/** Collects the problems of one file. */
export class Diagnostics {
  /** The file's text with no byte order mark, and `\n` for every line end. */
  readonly text: string;
  hasErrors = false;
  private readonly found = new Map<string, Diagnostic>();
  private readonly lines = new LineCounter();

  constructor(
    readonly file: string,
    text: string,
  ) {
    this.text = text.replace(/^\uFEFF/, '').replace(/\r\n?/g, '\n');
    this.lines.addNewLine(0);
    for (const { index } of this.text.matchAll(/\n/g)) this.lines.addNewLine(index + 1);
  }

  error(place: Place, code: string, message: string, fix?: string): void {
    this.hasErrors = true;
    this.add(place, { severity: 'error', code, message, fix });
  }

  warning(place: Place, code: string, message: string, fix?: string): void {
    if (this.found.size < maxDiagnostics / 2) this.add(place, { severity: 'warning', code, message, fix });
  }

  /** No more problems will be listed, so the checker can stop looking. */
  get isFull(): boolean {
    return this.found.size > maxDiagnostics;
  }

  /** In the order of the file. */
  list(): Diagnostic[] {
    return [...this.found.values()].sort((a, b) => a.line - b.line || a.column - b.column);
  }

  locate({ offset }: Place): Pick<Diagnostic, 'line' | 'column' | 'source'> {
    const { line, col } = this.lines.linePos(offset);
    const start = offset - col + 1;
    const [source = ''] = this.text.slice(start, start + 2000).split('\n', 1);
    return { line, column: col, source };
  }

  private add(place: Place, { fix, ...problem }: Pick<Diagnostic, 'severity' | 'code' | 'message' | 'fix'>): void {
    if (this.isFull) return;
    const { line, column, source } = this.locate(place);
    const message = `There are more than ${maxDiagnostics} problems; the rest are not listed.`;
    const told =
      this.found.size < maxDiagnostics
        ? { ...problem, ...(fix && { fix }) }
        : { ...problem, code: 'too_many', message };
    // An alias repeats its anchor's mistakes, at the same place.
    this.found.set(`${place.offset} ${told.message}`, { file: this.file, line, column, ...told, source });
  }
}

/** The position and the message, then the source line with a caret, then the fix. */
export function formatDiagnostic({ file, line, column, severity, code, message, source, fix }: Diagnostic): string {
  const lines = [`${file}:${line}:${column}: ${severity}: ${message} [${code}]`];
  const start = Math.max(0, column - shownWidth + 40);
  const shown = source.slice(start, start + shownWidth).replace(/\p{Cc}/gu, ' ');
  if (shown.trim()) {
    const gutter = ' '.repeat(String(line).length);
    lines.push(`  ${line} | ${shown}`, `  ${gutter} | ${' '.repeat(column - 1 - start)}^`);
  }
  if (fix) lines.push(`  ${fix}`);
  return lines.join('\n');
}
