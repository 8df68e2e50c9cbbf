import { Context } from '@temporalio/activity';
import { tsToMs } from '@temporalio/common';
import type { CallOrder, Outcome, ToolRequest } from '../plan/call.ts';
import { claimCall, settleCall } from '../store/journal.ts';
import { entryOf, redactOutcome } from './call.ts';
import { recordWith } from './recording.ts';
import type { Services } from './services.ts';
import { judgeResult } from './tool-call.ts';

/** The interpreter hears of an activity's end only when a worker is up, so a longer time than this is looked up. */
const trustedMs = 2000;

/** Checks and journals the outcome of someone else's activity. */
export async function settleForeign(
  services: Services,
  order: CallOrder<ToolRequest>,
  raw: Outcome,
  activityId: string,
): Promise<Outcome> {
  const { config } = services;
  const { value, ...rest } = raw;
  if (raw.endedAt - raw.startedAt > trustedMs) rest.endedAt = (await endOf(services, activityId)) ?? raw.endedAt;
  const judged = value === undefined ? {} : judgeResult(order.request, value, config.ceilings.ValueSize);
  const outcome = redactOutcome(config, { ...rest, ...judged });
  return recordWith(services, order.run.id, undefined, async (tx) => {
    if (outcome.failure?.delivery !== 'unknown') return settleCall(tx, entryOf(order), outcome);
    await claimCall(tx, entryOf(order));
    return outcome;
  });
}

/** When Temporal recorded the end of an activity of the calling execution. */
async function endOf({ executions }: Services, activityId: string): Promise<number | undefined> {
  const { workflowId = '', runId } = Context.current().info.workflowExecution ?? {};
  const events = (await executions.client.workflow.getHandle(workflowId, runId).fetchHistory()).events ?? [];
  const scheduled = events.find((event) => event.activityTaskScheduledEventAttributes?.activityId === activityId);
  const closing = events.find((event) => {
    const end =
      event.activityTaskCompletedEventAttributes ??
      event.activityTaskFailedEventAttributes ??
      event.activityTaskTimedOutEventAttributes;
    return end && String(end.scheduledEventId) === String(scheduled?.eventId);
  });
  return closing?.eventTime ? tsToMs(closing.eventTime) : undefined;
}
