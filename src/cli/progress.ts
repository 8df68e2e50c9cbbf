import type { ModelDelta, RunEvent } from '../plan/event.ts';
import { detailOf, stepOf } from './describe.ts';
import { note, oneLine } from './terminal.ts';

/** Shows a turn as it goes, on standard error. */
export interface Progress {
  /** Takes in an event from before this command acted. */
  recall(event: RunEvent): void;
  show(event: RunEvent | ModelDelta): void;
  /** Leaves the terminal free for other output. A later event takes it again. */
  settle(): void;
}

const troubles: RunEvent['type'][] = [
  'turn.attempt_failed',
  'turn.attempt_lost',
  'step.exhausted',
  'limit.exhausted',
  'call.failed',
  'model.failed',
  'wait.refused',
  'hook.failed',
  'warning',
];

const mostRepeats = 5;

export function isTrouble({ type }: RunEvent): boolean {
  return troubles.includes(type);
}

export function progressLine(event: RunEvent): string {
  const what = event.type.replace(/^step\./, '').replace(/[._]/g, ' ');
  return oneLine([`${stepOf(event)} ${what}`.trim(), detailOf(event)].filter(Boolean).join(': '), 400);
}

/** A line for each step and each trouble, for logs and pipes. A step in a loop is shown for its first passes only. */
export class PlainProgress implements Progress {
  private readonly repeats = new Map<string, number>();
  private lastDetail = '';

  recall(): void {}

  show(event: RunEvent | ModelDelta): void {
    if (event.type === 'model.delta' || !(event.type.startsWith('step.') || isTrouble(event))) return;
    const key = `${stepOf(event)} ${event.type}`;
    const repeats = (this.repeats.get(key) ?? 0) + 1;
    this.repeats.set(key, repeats);
    if (repeats > mostRepeats) return;
    // A failure rises from the call through each step around it. Its cause is given once.
    const detail = detailOf(event);
    const told = event.type === 'step.failed' && this.lastDetail.endsWith(detail);
    this.lastDetail = detail;
    const line = told ? oneLine(`${stepOf(event)} failed`, 400) : progressLine(event);
    note(`${line}${repeats === mostRepeats ? ' (any more are in "stepwell events")' : ''}`);
  }

  settle(): void {}
}
