import { formatDuration } from '../plan/duration.ts';
import type { EventBody, RunEvent } from '../plan/event.ts';
import { isObject, type Json } from '../plan/json.ts';
import type { Review } from '../plan/review.ts';
import type { RunSummary } from '../plan/run.ts';
import type { OpenWait } from '../plan/wait.ts';

/** A conversation's answer or a string as text; anything else as JSON. */
export function describeOutput(output: Json): string {
  const value = isObject(output) && Object.keys(output).join() === 'Content' ? output.Content : output;
  return typeof value === 'string' ? value : JSON.stringify(output, null, 2);
}

export function counted(amount: number | 'no', noun: string): string {
  return `${amount} ${noun}${amount === 1 ? '' : 's'}`;
}

export function dollars(amount: number): string {
  return `$${Number(amount.toPrecision(3))}`;
}

/** What has been spent, each counter beside its budget if it has one. */
export function describeUsage({ usage, budget }: Pick<RunSummary, 'usage' | 'budget'>): string {
  const count = (unit: string, spent: number, limit?: number): string | false =>
    limit === undefined ? spent > 0 && counted(spent, unit) : `${spent}/${limit} ${unit}s`;
  const amount = (format: (n: number) => string, spent: number, limit?: number): string =>
    [spent, ...(limit === undefined ? [] : [limit])].map(format).join('/');
  return [
    count('call', usage.calls, budget?.Calls),
    count('round', usage.rounds, budget?.Rounds),
    count('token', usage.tokens, budget?.Tokens),
    count('memory read', usage.memoryProbes, budget?.MemoryProbes),
    (usage.cost !== null || budget?.Cost !== undefined) && amount(dollars, usage.cost ?? 0, budget?.Cost),
    amount(formatDuration, usage.workingMs, budget?.Duration),
  ]
    .filter(Boolean)
    .join(', ');
}

export function describeWait({ kind, step, question, input }: OpenWait): string {
  const text = kind === 'Review' ? describeReview(input as Review) : describeOutput(input);
  const shown = input === null ? '' : `\n${text.replace(/^/gm, '  ')}`;
  return `${kind}${step ? ` at ${step}` : ''}: ${question}${shown}`;
}

/** Values are shown whole, since a person approves them. */
function describeReview({ fields }: Review): string {
  return fields
    .map(({ pointer, value, needsReview, reason, label }) => {
      const line = `${pointer}${label ? ` (${label})` : ''}: ${JSON.stringify(value)}`;
      return needsReview ? `* ${line}  [${reason}]` : `  ${line}`;
    })
    .join('\n');
}

export function stepOf({ within, step }: RunEvent): string {
  return [within, step].filter(Boolean).join('/');
}

/** What an event adds to its type and step. */
export function detailOf(event: EventBody): string {
  switch (event.type) {
    case 'turn.started':
      return `trigger ${event.trigger}`;
    case 'turn.attempt_failed':
      return `attempt ${event.attempt}: ${event.error.message}`;
    case 'turn.attempt_lost':
      return `attempt ${event.attempt}, after ${formatDuration(event.stalledMs)} with no progress`;
    case 'turn.ended':
      return `${event.status}${event.error ? `: ${event.error.message}` : ''}`;
    case 'step.started':
      return event.kind;
    case 'step.completed':
    case 'step.skipped':
    case 'review.routed':
      return '';
    case 'step.failed':
      return event.error.message;
    case 'step.exhausted':
    case 'limit.exhausted':
      return `${event.counter} ${event.spent} of ${event.limit}${event.policy ? `, so ${event.policy}` : ''}`;
    case 'call.completed':
      return `${event.operation}, ${event.reused ? 'reused' : formatDuration(event.ms)}`;
    case 'call.failed':
      return `${event.operation}, try ${event.attempt}: ${event.error.message}`;
    case 'model.replied':
      return `${event.model}, ${event.tokens} tokens, ${event.reused ? 'reused' : formatDuration(event.ms)}`;
    case 'model.failed':
      return `try ${event.attempt}: ${event.error.message}`;
    case 'wait.raised':
      return `${event.wait.id}: ${event.wait.question}`;
    case 'wait.answered':
      return `${event.wait}: ${event.outcome}`;
    case 'wait.refused':
      return event.reason;
    case 'guard.hit':
      return JSON.stringify(event.key);
    case 'hook.completed':
      return event.hook;
    case 'hook.failed':
      return `${event.hook}: ${event.error.message}`;
    case 'warning':
      return event.message;
  }
}
