import { Context } from '@temporalio/activity';
import type { Config } from '../config/config.ts';
import { type CallOrder, isRepeatable, type Outcome } from '../plan/call.ts';
import { type Failure, failureOf } from '../plan/failure.ts';
import { forgetCall, type Trace } from '../store/journal.ts';
import { type CallJournal, entryOf, type Settlement } from './call-journal.ts';
import { limitOf } from './call-limit.ts';
import type { Services } from './services.ts';
import { redact } from './tools/secrets.ts';

/** What a try gave. */
export type Result = Omit<Outcome, 'startedAt' | 'endedAt' | 'lost'> & Pick<Settlement, 'commit'>;

export interface Try {
  signal: AbortSignal;
  /** How many times the call has been lost with its worker. */
  lost: number;
  write: CallJournal['write'];
}

const mostPickups = 3;

/** Masks secrets in what came from outside. The outcome's own keys are left alone, even if a secret spells one. */
export function redactOutcome<T extends Partial<Outcome>>(config: Config, outcome: T): T {
  const { value, failure, warnings, asking } = outcome;
  return {
    ...outcome,
    value: redact(config, value),
    failure: failure && { ...failure, message: redact(config, failure.message) },
    warnings: redact(config, warnings),
    asking: redact(config, asking),
  };
}

function failedNow(failure: Failure): Outcome {
  const now = Date.now();
  return { startedAt: now, endedAt: now, failure };
}

export interface Call {
  order: CallOrder;
  perform(attempt: Try): Promise<Result>;
  /** What the journal had of the call a moment ago. */
  trace: Trace | undefined;
  /** Rejects to give the call up, once no activity is left to be cancelled. */
  abandoned?: Promise<never>;
}

/** Makes one try of a call, at most once if it is a side effect, and journals its outcome before giving it. */
export async function journalled(
  services: Services,
  journal: CallJournal,
  { order, perform, trace, abandoned }: Call,
): Promise<Outcome> {
  const { info } = Context.current();
  const queuedMs = Date.now() - info.currentAttemptScheduledTimestampMs;
  const entry = entryOf(order);
  const repeatable = isRepeatable(order.request);
  // A lost task that took another course may have computed something else here.
  if (repeatable && trace && trace.fingerprint !== entry.fingerprint)
    await journal.write((tx) => forgetCall(tx, entry));
  else if (trace?.outcome) return journal.carry().then(() => trace.outcome as Outcome);
  let lost = 0;
  // Temporal counts an activity's attempts, so a harmless call needs no claim at first. It does not count a local one's.
  if (!repeatable || trace || info.attempt > 1 || info.isLocal) {
    const claim = await journal.claim({ order, entry, ifFirst: repeatable && info.attempt > 1 ? 2 : 1 });
    if (claim === 'over')
      return failedNow({ code: 'cancelled', message: 'The turn is over.', retryable: false, delivery: 'unsent' });
    if (typeof claim === 'object') return claim;
    const message = 'The worker that was making the call was lost.';
    // Not journalled: the silent worker may be alive, and its outcome may still come.
    if (!repeatable && claim > 1)
      return failedNow({ code: 'worker_lost', message, retryable: true, delivery: 'unknown' });
    lost = claim - 1;
    if (lost > mostPickups) {
      const failure = { code: 'worker_lost', message: `${message} That happened ${lost} times.`, retryable: true };
      return journal.settle({ entry, outcome: { ...failedNow(failure), lost } });
    }
  }

  const startedAt = Date.now();
  const finish = ({ commit, ...result }: Result): Settlement => {
    const times = { startedAt, endedAt: Date.now(), lost: lost || undefined };
    return { entry, outcome: Object.assign(redactOutcome(services.config, result), times), commit };
  };
  const limit = limitOf(services, order, abandoned);
  // A fault of ours is this try's failure. Thrown, it would pass for a lost worker, and the call would be sent again.
  const work = perform({ signal: limit.signal, lost, write: journal.write }).catch(
    (error: unknown): Result => ({ failure: failureOf(error) }),
  );
  journal.callBegan();
  let ended: Settlement;
  try {
    ended = finish(await Promise.race([limit.reached, work]));
  } finally {
    journal.callEnded();
    limit.release();
  }
  const { outcome } = ended;
  if (outcome.failure?.code === 'out_of_time')
    outcome.endedAt = Math.max(outcome.endedAt, startedAt + (order.timeLeftMs ?? 0));
  services.observer?.called(order, outcome, queuedMs);
  if (repeatable || outcome.failure?.delivery !== 'unknown') return journal.settle(ended);
  // A tool that goes on after its time limit may still tell what happened.
  void work.then((late) => (late.failure ? undefined : journal.settle(finish(late)))).catch(() => {});
  return outcome;
}
