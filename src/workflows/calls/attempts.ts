import type { Exhaustion } from '../../plan/event.ts';
import type { Failure } from '../../plan/failure.ts';
import type { Attempts } from '../../plan/node.ts';
import { runError } from '../../plan/run.ts';
import type { Context } from '../context.ts';
import { askForMore, grantOf, recordExhaustion } from '../exhaustion.ts';
import type { Frame } from '../frame.ts';
import { Stop, toStop } from '../stop.ts';
import { resolutionOf } from '../waits.ts';

/** The attempts at one piece of work, as plain data. */
export interface Tries {
  failed: number;
  allowed: number;
  firstAt: number;
  /** The last failure, until it has been dealt with. One that another attempt cannot change stays for good. */
  failure?: Failure;
  retryAt?: number;
  /** A side effect may have happened, so only the step's own attempts or a person may repeat the work. */
  effect?: boolean;
  recorded?: boolean;
  /** The failure has been passed up, so a grant further out is about this work too. */
  givenUp?: boolean;
  /** The `Clarification` that it is blocked on. */
  awaiting?: string;
}

export interface SideEffects<T> {
  /** A model chose the call, so declared attempts do not let it be sent again. */
  chosen: boolean;
  /** Called when no attempt is left. Gives a result, or consent to one more try, or nothing to go on failing. */
  lastResort(): Promise<{ result: T } | 'retry' | undefined>;
}

const firstDelayMs = 250;
const longestDelayMs = 30_000;
/** A target that asks for a longer pause than this has said no. */
const longestRetryAfterMs = 3_600_000;

/** When to try again after the `failures`th failure; undefined if that is pointless. */
export function retryTime({ retryable, retryAfterMs = 0 }: Failure, failures: number): number | undefined {
  if (!retryable || retryAfterMs > longestRetryAfterMs) return undefined;
  const backoff = Math.min(longestDelayMs, firstDelayMs * 2 ** (failures - 1)) * (0.5 + Math.random() / 2);
  return Date.now() + Math.ceil(Math.max(backoff, retryAfterMs));
}

function nextTry(tries: Tries, failure: Failure, { statuses, withinMs }: Partial<Attempts>): number | undefined {
  if (tries.failed >= tries.allowed) return undefined;
  if (statuses && failure.status !== undefined && !statuses.includes(failure.status)) return undefined;
  const at = retryTime(failure, tries.failed);
  return at !== undefined && withinMs !== undefined && at - tries.firstAt > withinMs ? undefined : at;
}

/** Tries `work` as often as the step allows, then applies the step's `Wait` policy or fails. */
export async function attempt<T>(context: Context, work: () => Promise<T>, effects?: SideEffects<T>): Promise<T> {
  const { frame, step, turn } = context;
  frame.tries ??= { failed: 0, allowed: step?.attempts?.max ?? 1, firstAt: Date.now() };
  const { tries } = frame;
  let best: Stop['best'];
  for (;;) {
    if (!tries.failure) {
      try {
        return await work();
      } catch (error) {
        const stop = toStop(error);
        if (stop.reason.kind !== 'failed') throw stop;
        best = stop.best;
        const reached = effects !== undefined && stop.failure.delivery !== 'unsent';
        tries.failure = stop.failure;
        tries.failed++;
        tries.effect ||= reached;
        tries.recorded = false;
        tries.retryAt = reached && effects.chosen ? undefined : nextTry(tries, stop.failure, step?.attempts ?? {});
      }
    }
    if (tries.retryAt !== undefined) await turn.sleepUntil(context.halt, tries.retryAt);
    else {
      const verdict = await effects?.lastResort();
      if (typeof verdict === 'object') return verdict.result;
      if (verdict === undefined && !(await isGranted(context, tries))) throw giveUp(context, tries, best);
    }
    tries.failure = undefined;
  }
}

function exhaustionOf({ step }: Context, failure: Failure, limit: number, spent: number): Exhaustion {
  return { counter: 'Attempts', limit, spent, policy: step?.policy?.kind ?? null, error: runError(failure) };
}

/** Records that the attempts ran out, and asks for more if the step's policy says so. */
async function isGranted(context: Context, tries: Tries): Promise<boolean> {
  const { step, turn } = context;
  if (!step || !tries.failure) return false;
  const exhaustion = exhaustionOf(context, tries.failure, tries.allowed, tries.failed);
  if (!tries.recorded && (step.policy || (step.attempts && tries.failed >= tries.allowed))) {
    recordExhaustion(context, exhaustion);
    tries.recorded = true;
  }
  const ceiling = turn.ceilings.Attempts;
  if (step.policy?.kind !== 'Wait' || tries.failure.code === 'declined' || tries.failed >= ceiling) return false;

  const amount = step.attempts?.max ?? 1;
  if (tries.awaiting === undefined) {
    const shared = step.frame.asking === undefined ? undefined : turn.state.waits[step.frame.asking];
    const owner = { address: step.address, step: step.name };
    if (!shared || shared.resolution) step.frame.asking = askForMore(context, exhaustion, amount, owner);
    tries.awaiting = step.frame.asking;
  }
  const grant = grantOf(await resolutionOf(context, tries.awaiting ?? ''), amount);
  if (grant === undefined) {
    tries.failure = { ...tries.failure, retryable: false };
    return false;
  }
  tries.awaiting = undefined;
  tries.allowed = Math.min(ceiling, tries.failed + grant);
  for (const child of Object.values(context.frame.children ?? {})) forgive(child);
  return true;
}

/** A person's grant lets the failed calls below be sent again, except one that a person has declined. */
function forgive(frame: Frame): void {
  if (frame.tries?.givenUp && frame.tries.failure?.code !== 'declined') frame.tries = undefined;
  for (const child of Object.values(frame.children ?? {})) forgive(child);
}

function giveUp({ frame, step }: Context, tries: Tries, best: Stop['best']): Stop {
  const last = tries.failure as Failure;
  const failure = { ...last, retryable: last.retryable && !tries.effect };
  // The next attempt of whatever is around this work gives it its attempts again.
  if (failure.retryable) frame.tries = undefined;
  tries.givenUp = true;
  const stop = new Stop({ kind: 'failed', recordedBy: tries.recorded ? step?.address : undefined }, failure);
  stop.best = best;
  return stop;
}

/** Makes sure that a failure which a policy is about to hide has been recorded as running out. */
export function recordFailure(context: Context, { reason, failure }: Stop): void {
  const recordedHere = reason.kind === 'failed' && reason.recordedBy === context.step?.address;
  if (!recordedHere) recordExhaustion(context, exhaustionOf(context, failure, 1, 1));
}
