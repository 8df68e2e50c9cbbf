import {
  ActivityFailure,
  ApplicationFailure,
  CancellationScope,
  isCancellation,
  scheduleActivity,
  TimeoutFailure,
  workflowInfo,
} from '@temporalio/workflow';
import type { CallOrder, Outcome, ToolRequest } from '../../plan/call.ts';
import { type Failure, messageOf } from '../../plan/failure.ts';
import type { Json } from '../../plan/json.ts';
import { inline, remote } from '../activities.ts';
import type { Turn } from '../turn.ts';

/** Temporal refuses a payload of 2 MiB, and another language's worker cannot read ours from the store. */
const largestForeignInput = 1_000_000;
/** Temporal terminates an execution whose one task asks for 4 MB. */
const mostForeignBytes = 2_000_000;

/** Someone else's activity. Temporal sends it at most once, and its outcome is checked and journalled afterwards. */
export async function runForeign(
  turn: Turn,
  order: CallOrder<ToolRequest>,
  { taskQueue, type }: { taskQueue: string; type: string },
  naming: { activityId: string; summary: string },
): Promise<Outcome> {
  const { input, timeoutMs, idempotent } = order.request;
  const argument = inline(input);
  let startedAt = Date.now();
  const refuse = (code: string, message: string): Outcome => ({
    startedAt,
    endedAt: startedAt,
    failure: { code, message, retryable: false, delivery: 'unsent' },
  });
  // Stepwell's own activities trust their caller to say which run they work for.
  if (taskQueue === workflowInfo().taskQueue)
    return refuse('bad_locator', `${taskQueue} is Stepwell's own task queue.`);
  const size = argument.payload.data?.length ?? 0;
  if (size > largestForeignInput) {
    return refuse('invalid_input', `The input of a Temporal activity is limited to ${largestForeignInput} bytes.`);
  }
  const limit = idempotent ? Math.min(timeoutMs, order.timeLeftMs ?? timeoutMs) : timeoutMs;
  const timeouts = { scheduleToStartTimeout: timeoutMs, startToCloseTimeout: limit };
  const options = {
    ...naming,
    ...timeouts,
    taskQueue,
    retry: { maximumAttempts: 1 },
    cancellationType: 'TRY_CANCEL' as const,
  };
  const fits = (): boolean => turn.foreignBytes + size <= mostForeignBytes;
  while (!fits()) await turn.until(undefined, fits);
  turn.foreignBytes += size;
  startedAt = Date.now();
  const result = await scheduleActivity<Json | undefined>(type, [argument], options).then(
    (value) => ({ value: value ?? null }),
    (error: unknown) => ({ failure: foreignFailure(error, taskQueue, limit < timeoutMs) }),
  );
  turn.foreignBytes -= size;
  const isUnsent = 'failure' in result && result.failure.delivery === 'unsent';
  const raw = { ...result, startedAt: isUnsent ? Date.now() : startedAt, endedAt: Date.now() };
  // A cancel must not keep what has happened out of the journal, or a rerun would repeat it.
  return CancellationScope.nonCancellable(() =>
    remote({ summary: naming.summary }).settleForeign(order, raw, naming.activityId),
  );
}

function foreignFailure(error: unknown, taskQueue: string, outOfTime: boolean): Failure {
  if (isCancellation(error)) throw error;
  const cause = error instanceof ActivityFailure ? error.cause : error;
  if (!(cause instanceof TimeoutFailure)) {
    const retryable = !(cause instanceof ApplicationFailure && cause.nonRetryable);
    return { code: 'tool_error', message: messageOf(cause), retryable };
  }
  return cause.timeoutType === 'SCHEDULE_TO_START'
    ? {
        code: 'timeout',
        message: `No worker took the activity from the task queue ${taskQueue}.`,
        retryable: true,
        delivery: 'unsent',
      }
    : {
        code: outOfTime ? 'out_of_time' : 'timeout',
        message: 'The activity did not finish in time.',
        retryable: true,
        delivery: 'unknown',
      };
}
