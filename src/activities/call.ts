import { Context } from '@temporalio/activity';
import type { Config } from '../config/config.ts';
import { type CallOrder, type CallRequest, callId, isRepeatable, type Outcome } from '../plan/call.ts';
import { type Failure, failureOf } from '../plan/failure.ts';
import type { Db } from '../store/database.ts';
import { digestOf } from '../store/digest.ts';
import { listAsWritten } from '../store/files.ts';
import { claimCall, type Entry, findOutcome, settleCall, type Trace } from '../store/journal.ts';
import type { RunRow } from '../store/tables.ts';
import { isOver, limitOf } from './call-limit.ts';
import { recordWith } from './recording.ts';
import type { Services } from './services.ts';
import { redact } from './tools/secrets.ts';

/** What a try gave. `commit` stores what belongs with it, in the transaction that journals it, and may add to it. */
export type Result = Omit<Outcome, 'startedAt' | 'endedAt' | 'lost'> & {
  commit?(tx: Db, run: RunRow): Promise<Partial<Outcome>>;
};

export interface Try {
  signal: AbortSignal;
  /** How many times the call has been lost with its worker. */
  lost: number;
  /** Runs `work` in a transaction, after the events that ride on the call. */
  write<T>(work: (tx: Db, run: RunRow) => Promise<T>, light?: boolean): Promise<T>;
}

const mostPickups = 3;
/** The events that ride on a call share its commit, unless it takes longer than this. */
const rideMs = 25;

/** What makes two requests the same. A budget's cap and the reason for a retry do not. */
function fingerprintOf(request: CallRequest): string {
  if (request.kind === 'tool')
    return digestOf([request.locator, request.input, request.sealed, request.resumed, request.returns]);
  const { maxTokens, metered, correction, ...asked } = request;
  return digestOf(asked);
}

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

export function entryOf(order: CallOrder): Entry {
  const { run, turn, address, ownStep, request } = order;
  return { runId: run.id, id: callId(order), turn, address, ownStep, fingerprint: fingerprintOf(request) };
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
  /** Gives the call up, once no activity is left to be cancelled. */
  abandoned?: AbortSignal;
}

/** Makes one try of a call, at most once if it is a side effect, and journals its outcome before giving it. */
export async function journalled(services: Services, { order, perform, trace, abandoned }: Call): Promise<Outcome> {
  const { info } = Context.current();
  const queuedMs = Date.now() - info.currentAttemptScheduledTimestampMs;
  const entry = entryOf(order);
  const repeatable = isRepeatable(order.request);
  let { batch } = order;
  const write: Try['write'] = async (work, light) => {
    const result = await recordWith(services, entry.runId, batch, work, light);
    batch = undefined;
    return result;
  };
  const settle = ({ commit, ...outcome }: Result & Outcome): Promise<Outcome> =>
    write(async (tx, run) => {
      const standing = await settleCall(tx, entry, { ...outcome, ...(await commit?.(tx, run)) });
      if (standing.files) await listAsWritten(tx, entry.runId, standing.files);
      return standing;
    });

  const known = trace?.outcome;
  if (known) return batch ? write(async () => known) : known;
  let lost = 0;
  // Temporal counts an activity's attempts, so a harmless call needs no claim at first. It does not count a local one's.
  if (!repeatable || trace || info.attempt > 1 || info.isLocal) {
    const claim = await write(async (tx, run) => {
      const over = { code: 'cancelled', message: 'The turn is over.', retryable: false, delivery: 'unsent' } as const;
      if (isOver(run, order)) return failedNow(over);
      const claims = await claimCall(tx, entry, repeatable && info.attempt > 1 ? 2 : 1);
      return (claims > 1 ? await findOutcome(tx, entry.runId, entry.id) : undefined) ?? claims;
      // A harmless call's claim only counts its pickups, so it can wait for the sync of its outcome.
    }, repeatable);
    if (typeof claim === 'object') return claim;
    const message = 'The worker that was making the call was lost.';
    // Not journalled: the silent worker may be alive, and its outcome may still come.
    if (!repeatable && claim > 1)
      return failedNow({ code: 'worker_lost', message, retryable: true, delivery: 'unknown' });
    lost = claim - 1;
    if (lost > mostPickups) {
      return settle({
        ...failedNow({ code: 'worker_lost', message: `${message} That happened ${lost} times.`, retryable: true }),
        lost,
      });
    }
  }

  const early = batch && setTimeout(() => void write(async () => {}).catch(() => {}), rideMs);
  const startedAt = Date.now();
  const finish = ({ commit, ...result }: Result): Result & Outcome => ({
    ...redactOutcome(services.config, result),
    commit,
    startedAt,
    endedAt: Date.now(),
    lost: lost || undefined,
  });
  const limit = limitOf(services, order, abandoned);
  // A fault of ours is this try's failure. Thrown, it would pass for a lost worker, and the call would be sent again.
  const work = perform({ signal: limit.signal, lost, write }).catch(
    (error: unknown): Result => ({ failure: failureOf(error) }),
  );
  try {
    const result = await Promise.race([limit.reached, work]);
    const outcome = finish(result);
    if (outcome.failure?.code === 'out_of_time')
      outcome.endedAt = Math.max(outcome.endedAt, startedAt + (order.timeLeftMs ?? 0));
    services.observer?.called(order, outcome, queuedMs);
    if (repeatable || outcome.failure?.delivery !== 'unknown') return await settle(outcome);
    // A tool that goes on after its time limit may still tell what happened.
    void work.then((late) => (late.failure ? undefined : settle(finish(late)))).catch(() => {});
    return outcome;
  } finally {
    clearTimeout(early);
    limit.release();
  }
}
