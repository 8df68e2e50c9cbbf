import { RawValue } from '@temporalio/common';
import {
  ActivityFailure,
  ApplicationFailure,
  isCancellation,
  scheduleActivity,
  TimeoutFailure,
} from '@temporalio/workflow';
import { type CallOrder, callId, type Outcome, type ToolRequest } from '../../plan/call.ts';
import { type Failure, messageOf } from '../../plan/failure.ts';
import type { Json } from '../../plan/json.ts';
import { shortHash } from '../../plan/short-hash.ts';
import { inlineMarker } from '../../plan/turn.ts';
import { remote, storeTimeoutMs } from '../activities.ts';
import type { Turn } from '../turn.ts';

const longestModelCallMs = 3_600_000;
/** Temporal refuses a payload of 2 MiB, and another language's worker cannot read ours from the store. */
const largestForeignInput = 1_000_000;

/** The one place where a call leaves the workflow. */
export function dispatch(turn: Turn, order: CallOrder, label: string): Promise<Outcome> {
  return turn.track(async () => {
    const { request } = order;
    const id = callId(order);
    // Replay compares ids, so a change in the order of calls is noticed.
    const naming = { activityId: id.length > 200 ? `${id.slice(0, 180)}~${shortHash(id)}` : id, summary: label };
    if (request.kind === 'tool' && request.locator.kind === 'activity') {
      return runForeign({ ...order, request }, request.locator, naming);
    }
    const delivery = turn.recorder.ride();
    const timeoutMs = request.kind === 'tool' ? request.timeoutMs : longestModelCallMs;
    const activities = remote({ ...naming, startToCloseTimeout: timeoutMs + storeTimeoutMs });
    const carrying = { ...order, batch: delivery?.batch };
    const outcome = await (request.kind === 'tool'
      ? activities.callTool({ ...carrying, request })
      : activities.callModel({ ...carrying, request }));
    delivery?.confirm();
    return outcome;
  });
}

/** Someone else's activity. Temporal sends it at most once, and its outcome is checked and journalled afterwards. */
async function runForeign(
  order: CallOrder<ToolRequest>,
  { taskQueue, type }: { taskQueue: string; type: string },
  naming: { activityId: string; summary: string },
): Promise<Outcome> {
  const { input, timeoutMs, idempotent } = order.request;
  const { metadata, data } = new RawValue(input).payload;
  const startedAt = Date.now();
  if ((data?.length ?? 0) > largestForeignInput) {
    const message = `The input of a Temporal activity is limited to ${largestForeignInput} bytes.`;
    return {
      startedAt,
      endedAt: startedAt,
      failure: { code: 'invalid_input', message, retryable: false, delivery: 'unsent' },
    };
  }
  const argument = RawValue.fromPayload({ metadata: { ...metadata, [inlineMarker]: new Uint8Array([49]) }, data });
  const limit = idempotent ? Math.min(timeoutMs, order.timeLeftMs ?? timeoutMs) : timeoutMs;
  const timeouts = { scheduleToStartTimeout: limit, startToCloseTimeout: limit };
  const options = {
    ...naming,
    ...timeouts,
    taskQueue,
    retry: { maximumAttempts: 1 },
    cancellationType: 'TRY_CANCEL' as const,
  };
  const result = await scheduleActivity<Json | undefined>(type, [argument], options).then(
    (value) => ({ value: value ?? null }),
    (error: unknown) => ({ failure: foreignFailure(error, taskQueue, limit < timeoutMs) }),
  );
  return remote({ summary: naming.summary }).settleForeign(order, { ...result, startedAt, endedAt: Date.now() });
}

function foreignFailure(error: unknown, taskQueue: string, outOfTime: boolean): Failure {
  if (isCancellation(error)) throw error;
  const cause = error instanceof ActivityFailure ? error.cause : error;
  if (!(cause instanceof TimeoutFailure)) {
    const retryable = !(cause instanceof ApplicationFailure && cause.nonRetryable);
    return { code: 'tool_error', message: messageOf(cause), retryable };
  }
  const code = outOfTime ? 'out_of_time' : 'timeout';
  return cause.timeoutType === 'SCHEDULE_TO_START'
    ? {
        code,
        message: `No worker took the activity from the task queue ${taskQueue}.`,
        retryable: true,
        delivery: 'unsent',
      }
    : { code, message: 'The activity did not finish in time.', retryable: true, delivery: 'unknown' };
}
