import type { RunEvent } from '../plan/event.ts';

/** One authored step. The passes of a loop share its row. */
export interface StepRow {
  name: string;
  kind: string;
  depth: number;
  running: number;
  ended: number;
  last: 'completed' | 'skipped' | 'failed';
  startedAt: number;
  endedAt: number;
  children: Map<string, StepRow>;
}

const endings = { 'step.completed': 'completed', 'step.skipped': 'skipped', 'step.failed': 'failed' } as const;

/** The steps of the latest turn, nested by their addresses. */
export class StepTree {
  private readonly top = new Map<string, StepRow>();
  private readonly open = new Map<string, StepRow>();

  add(event: RunEvent): void {
    if (event.type === 'turn.started') {
      this.top.clear();
      this.open.clear();
    }
    const { address = '', type } = event;
    if (type === 'step.started' && !this.open.has(address)) {
      const row = this.rowOf(event);
      row.kind = event.kind;
      row.running++;
      this.open.set(address, row);
    } else if (type === 'step.completed' || type === 'step.skipped' || type === 'step.failed') {
      const row = this.open.get(address) ?? this.rowOf(event);
      if (this.open.delete(address)) row.running--;
      row.ended++;
      row.last = endings[type];
      row.endedAt = Date.parse(event.time);
    }
  }

  /** Forgets the steps that have ended. */
  prune(level: Map<string, StepRow> = this.top): void {
    for (const [key, row] of level) {
      if (row.running) this.prune(row.children);
      else level.delete(key);
    }
  }

  rows(level: Map<string, StepRow> = this.top): StepRow[] {
    return [...level.values()].flatMap((row) => [row, ...this.rows(row.children)]);
  }

  private rowOf({ address = '', step = '', within, time }: RunEvent): StepRow {
    const parent = this.around(address);
    const level = parent?.children ?? this.top;
    const key = `${within}/${step}`;
    const at = Date.parse(time);
    const row: StepRow = level.get(key) ?? {
      name: step,
      kind: '',
      depth: parent ? parent.depth + 1 : 0,
      running: 0,
      ended: 0,
      last: 'completed',
      startedAt: at,
      endedAt: at,
      children: new Map(),
    };
    level.set(key, row);
    return row;
  }

  /** The open step with the longest address that this one starts with. */
  private around(address: string): StepRow | undefined {
    for (let end = address.length - 1; end > 0; end--) {
      const row = /\w/.test(address.charAt(end)) ? undefined : this.open.get(address.slice(0, end));
      if (row) return row;
    }
    return undefined;
  }
}
