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
  private lineStarts?: number[];

  constructor(
    readonly file: string,
    text: string,
  ) {
    this.text = text.replace(/^\uFEFF/, '').replace(/\r\n?/g, '\n');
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
    this.lineStarts ??= [0, ...Array.from(this.text.matchAll(/\n/g), (match) => match.index + 1)];
    let [low, high] = [0, this.lineStarts.length - 1];
    while (low < high) {
      const middle = Math.ceil((low + high) / 2);
      if ((this.lineStarts[middle] ?? 0) <= offset) low = middle;
      else high = middle - 1;
    }
    const start = this.lineStarts[low] ?? 0;
    const end = (this.lineStarts[low + 1] ?? this.text.length + 1) - 1;
    return { line: low + 1, column: offset - start + 1, source: this.text.slice(start, Math.min(end, start + 2000)) };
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
