import { formatDuration } from '../plan/duration.ts';
import type { ModelDelta, RunEvent } from '../plan/event.ts';
import type { RunSummary } from '../plan/run.ts';
import { describeUsage } from './describe.ts';
import { isTrouble, type Progress, progressLine } from './progress.ts';
import { type StepRow, StepTree } from './step-tree.ts';
import { oneLine, paint, printable, type Style } from './terminal.ts';

const frameMs = 80;
const framesPerRead = 5;
const spinner = '⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏';
const textLines = 8;
const keptText = 4000;
const keptTroubles = 3;
const doubleWidth = /[\u2E80-\uD7FF\uFF00-\uFF60]/;
const marks: Record<StepRow['last'], [Style, string]> = {
  completed: ['green', '✓'],
  skipped: ['dim', '-'],
  failed: ['red', '✗'],
};

/** The step tree, streamed text and budget use, redrawn in place on a terminal. */
export class LiveView implements Progress {
  private readonly tree = new StepTree();
  /** The replies being streamed, by address. The oldest is shown. */
  private readonly replies = new Map<string, { attempt: number; text: string }>();
  private troubles: string[] = [];
  private run?: RunSummary;
  private stale = false;
  private timer?: NodeJS.Timeout;
  private frame = 0;
  private drawn = 0;

  constructor(private readonly read: () => Promise<RunSummary>) {}

  recall(event: RunEvent): void {
    this.tree.add(event);
  }

  show(event: RunEvent | ModelDelta): void {
    this.timer ??= setInterval(() => this.tick(), frameMs);
    if (event.type === 'model.delta') {
      const earlier = this.replies.get(event.address);
      if (earlier && earlier.attempt > event.attempt) return;
      const text = (earlier?.attempt === event.attempt ? earlier.text : '') + event.text;
      this.replies.set(event.address, { attempt: event.attempt, text: text.slice(-keptText) });
      return;
    }
    this.stale = true;
    this.tree.add(event);
    if (event.type === 'model.replied' || event.type === 'model.failed') this.replies.delete(event.address ?? '');
    if (isTrouble(event)) this.troubles = [...this.troubles, progressLine(event)].slice(-keptTroubles);
  }

  settle(): void {
    if (!this.timer) return;
    clearInterval(this.timer);
    this.timer = undefined;
    this.replies.clear();
    this.draw([...this.tree.rows().map((row) => this.stepLine(row)), ...this.troubleLines()]);
    this.tree.prune();
    this.troubles = [];
    this.drawn = 0;
  }

  private get width(): number {
    return Math.max((process.stderr.columns || 80) - 1, 20);
  }

  private tick(): void {
    if (this.stale && this.frame % framesPerRead === 0) void this.refresh();
    this.frame++;
    const status = this.run ? `${this.spin()} ${this.run.workflow.name}  ${describeUsage(this.run)}` : this.spin();
    const below = [...this.troubleLines(), ...this.replyLines(), paint('dim', oneLine(status, this.width))];
    // The cursor cannot go back above the screen, so the view never grows past it.
    const height = Math.max((process.stderr.rows || 24) - 1, 1);
    const rows = this.tree.rows();
    const room = Math.max(height - below.length, 1);
    const end = Math.max(rows.findLastIndex((row) => row.running > 0) + 1 || rows.length, room);
    this.draw([...rows.slice(end - room, end).map((row) => this.stepLine(row)), ...below].slice(-height));
  }

  private async refresh(): Promise<void> {
    this.stale = false;
    // Whatever breaks this read breaks the stream of events too, which reports it.
    this.run = await this.read().catch(() => this.run);
  }

  private spin(): string {
    return spinner.charAt(this.frame % spinner.length);
  }

  private stepLine(row: StepRow): string {
    const [style, mark]: [Style, string] = row.running ? ['cyan', this.timer ? this.spin() : '…'] : marks[row.last];
    const ms = Math.max((row.running ? Date.now() : row.endedAt) - row.startedAt, 0);
    const details = [
      row.name.startsWith(`${row.kind}#`) ? '' : row.kind,
      row.ended + row.running > 1 && `${row.ended} done${row.running ? `, ${row.running} running` : ''}`,
      row.kind && (this.timer || !row.running) && formatDuration(ms < 1000 ? ms : Math.round(ms / 100) * 100),
    ];
    const indent = '  '.repeat(Math.min(row.depth, 8));
    const name = oneLine(row.name, this.width);
    const rest = oneLine(
      details.filter(Boolean).join(' · '),
      Math.max(this.width - indent.length - name.length - 4, 1),
    );
    return `${indent}${paint(style, mark)} ${name}  ${paint('dim', rest)}`;
  }

  private troubleLines(): string[] {
    return this.troubles.map((line) => paint('yellow', oneLine(`! ${line}`, this.width)));
  }

  private replyLines(): string[] {
    const [reply] = this.replies.values();
    const text = printable(reply?.text.replaceAll('\t', '  ') ?? '');
    const room = Math.floor((this.width - 2) / (doubleWidth.test(text) ? 2 : 1));
    const wrapped = new RegExp(`.{1,${room}}(?= |$)|.{1,${room}}`, 'gmu');
    const lines = text.match(wrapped) ?? [];
    return lines.slice(-textLines).map((line) => `${paint('dim', '│')} ${line.replace(/^ (?! )/, '')}`);
  }

  /** Wrapping is off meanwhile, so that a line of wide characters still takes one row. */
  private draw(lines: string[]): void {
    const up = this.drawn ? `\x1b[${this.drawn}A` : '';
    process.stderr.write(`\x1b[?7l${up}\r${lines.map((line) => `\x1b[2K${line}\n`).join('')}\x1b[J\x1b[?7h`);
    this.drawn = lines.length;
  }
}
