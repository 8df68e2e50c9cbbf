import type { Exhaustion } from '../plan/event.ts';
import { isObject } from '../plan/json.ts';
import type { Counter } from '../plan/limits.ts';
import type { Resolution } from '../plan/wait.ts';
import type { Allowance } from './account.ts';
import type { Context } from './context.ts';
import { ended, Stop } from './stop.ts';
import { type Question, raise, resolutionOf } from './waits.ts';

const units: Record<string, string> = { Duration: ' ms', TurnDuration: ' ms', Timeout: ' ms', Cost: ' dollars' };

/** Records that something ran out where `context` stands. `owner` is the step whose limit it was, if another's. */
export function recordExhaustion(context: Context, exhaustion: Exhaustion, owner?: string): void {
  const { recorder } = context.turn;
  recorder.emit(context, { type: 'limit.exhausted', ...exhaustion });
  recorder.emit(owner ? { ...context, step: { name: owner } } : context, { type: 'step.exhausted', ...exhaustion });
}

export function describeExhaustion({ counter, limit, spent }: Exhaustion): string {
  return `${counter} ran out: ${Number(spent.toFixed(6))} of ${limit}${units[counter] ?? ''} spent`;
}

/** Asks a person for more. `amount` is what the answer `{}` grants. */
export function askForMore(context: Context, exhaustion: Exhaustion, amount: number, owner: Question['owner']): string {
  const { counter, limit, spent, error } = exhaustion;
  const cause = error ? ` The last one failed: ${error.message}` : '';
  const grant = { type: counter === 'Cost' ? 'number' : 'integer', exclusiveMinimum: 0 };
  return raise(context, {
    kind: 'Clarification',
    question: `${describeExhaustion(exhaustion)}.${cause} Grant ${amount}${units[counter] ?? ''} more?`,
    schema: { type: 'object', properties: { Grant: grant }, additionalProperties: false },
    input: { counter, limit, spent },
    owner,
  });
}

/** What an answer to a `Clarification` grants; undefined for a decline. */
export function grantOf(resolution: Resolution, amount: number): number | undefined {
  if (!('value' in resolution)) return undefined;
  const { value } = resolution;
  return isObject(value) && typeof value.Grant === 'number' ? value.Grant : amount;
}

/** One of the deployment's ceilings is passed: the workflow's `BestEffort` or `Return` applies, or the turn fails. */
export function ceilingReached(context: Context, counter: string, limit: number, spent: number): Stop {
  const policy = context.allowances.find((allowance) => !allowance.ceiling)?.policy?.kind;
  recordExhaustion(context, { counter, limit, spent, policy: policy === 'Wait' ? null : (policy ?? null) });
  return ceilingStop(context, counter, limit);
}

function ceilingStop({ region }: Context, counter: string, limit: number): Stop {
  const message = `The deployment's ${counter} ceiling of ${limit} was reached.`;
  return new Stop({ kind: 'exhausted', owner: region.owner }, { code: 'ceiling_reached', message, retryable: false });
}

/** Applies a budget's policy. It returns only when a person has granted more. */
export async function exhaust(context: Context, allowance: Allowance, counter: Counter): Promise<void> {
  const { account, ceiling, owner, ownerStep, policy } = allowance;
  const limit = account.limits[counter] ?? 0;
  const spent = account.spent[counter];
  const exhaustion: Exhaustion = { counter: ceiling ?? counter, limit, spent, policy: policy?.kind ?? null };
  const isNews = !account.asking && noteRecorded(allowance, counter);
  if (ceiling === 'Rounds')
    throw isNews ? ceilingReached(context, ceiling, limit, spent) : ceilingStop(context, ceiling, limit);
  if (isNews) recordExhaustion(context, exhaustion, ownerStep);
  if (ceiling) throw ended('timeout', 'turn_timeout', `The turn passed the TurnDuration ceiling of ${limit} ms.`);

  const stop = (declined: boolean): Stop => {
    const message = `${describeExhaustion(exhaustion)}${declined ? ', and no more was granted' : ''}.`;
    return new Stop({ kind: 'exhausted', owner, declined }, { code: 'budget_exhausted', message, retryable: false });
  };
  if (policy?.kind !== 'Wait') throw stop(false);

  const amount = (granted: Counter): number => allowance.declared[granted] || 1;
  account.asking ??= {
    counter,
    wait: askForMore(context, exhaustion, amount(counter), { address: owner, step: ownerStep }),
  };
  const { asking } = account;
  const grant = grantOf(await resolutionOf(context, asking.wait), amount(asking.counter));
  if (grant === undefined) throw stop(true);
  // The first of the blocked branches to wake applies the grant.
  if (account.asking !== asking) return;
  account.limits[asking.counter] = (account.limits[asking.counter] ?? 0) + grant;
  account.asking = undefined;
}

/** True the first time that a limit runs out, however many branches meet it. */
export function noteRecorded({ account }: Allowance, counter: Counter): boolean {
  const key = `${counter} ${account.limits[counter]}`;
  if (account.recorded.includes(key)) return false;
  account.recorded.push(key);
  return true;
}
