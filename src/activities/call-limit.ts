import { Context } from '@temporalio/activity';
import { builtins } from '../plan/builtins/registry.ts';
import { type CallOrder, isRepeatable } from '../plan/call.ts';
import { formatDuration } from '../plan/duration.ts';
import type { Failure } from '../plan/failure.ts';
import { isObject } from '../plan/json.ts';
import { hasEnded } from '../plan/run.ts';
import { findRun } from '../store/store.ts';
import type { RunRow } from '../store/tables.ts';
import type { Services } from './services.ts';
import { toAddress } from './tools/shown-url.ts';

export interface CallLimit {
  signal: AbortSignal;
  /** Resolves when time is up, and rejects on a cancel. */
  reached: Promise<{ failure: Failure }>;
  release(): void;
}

/** Whether nobody is waiting for the call any more. */
export function isOver(run: RunRow | undefined, { turn, hook }: CallOrder): boolean {
  return !run || (!hook && (run.turn !== turn || hasEnded(run.status)));
}

/** Ends a try at its timeout, when the budgets' time runs out, or when its run is cancelled. */
export function limitOf(services: Services, order: CallOrder, abandoned?: Promise<never>): CallLimit {
  const activity = Context.current();
  const { request, timeLeftMs = Number.POSITIVE_INFINITY } = order;
  const repeatable = isRepeatable(request);
  const timeoutMs = request.kind === 'tool' ? request.timeoutMs : Number.POSITIVE_INFINITY;
  const outOfTime = repeatable && timeLeftMs < timeoutMs;
  const limitMs = outOfTime ? timeLeftMs : timeoutMs;
  const controller = new AbortController();
  let timer: NodeJS.Timeout | undefined;

  const reached = new Promise<{ failure: Failure }>((resolve, reject) => {
    const expire = (): void => {
      const call = `The call${toAddress(addressOf(order), services.config)}`;
      const failure = outOfTime
        ? { code: 'out_of_time', message: 'The working time ran out during the call.' }
        : { code: 'timeout', message: `${call} did not finish within its timeout of ${formatDuration(timeoutMs)}.` };
      resolve({ failure: { ...failure, retryable: true, delivery: 'unknown' } });
      controller.abort();
    };
    if (limitMs < 2 ** 31) timer = setTimeout(expire, limitMs);

    const giveUp = (reason: unknown): void => {
      reject(reason);
      controller.abort();
    };
    abandoned?.catch(giveUp);

    activity.cancelled.catch(async (cancellation: unknown) => {
      // Temporal also cancels an activity that it has given up on. A side effect then goes on, so that its outcome is known.
      const { cancelRequested, workerShutdown } = activity.cancellationDetails ?? {};
      if (!repeatable && !cancelRequested && !workerShutdown) {
        const over = await findRun(services.store.db, order.run.id).then(
          (run) => isOver(run, order),
          () => false,
        );
        if (!over) return;
      }
      giveUp(cancellation);
    });
  });
  return { signal: controller.signal, reached, release: () => clearTimeout(timer) };
}

/** Where a call goes, if that is a web address. */
function addressOf({ request }: CallOrder): unknown {
  if (request.kind !== 'tool') return undefined;
  const { locator, input } = request;
  if (locator.kind === 'http') return locator.url;
  return locator.kind === 'builtin' && builtins.get(locator.name)?.reachesOut && isObject(input)
    ? input.url
    : undefined;
}
