import { Context } from '@temporalio/activity';
import { tsToMs } from '@temporalio/common';
import type { CallOrder, Outcome, ToolRequest } from '../plan/call.ts';
import { claimCalls, settleCalls } from '../store/journal.ts';
import { redactOutcome } from './call.ts';
import { entryOf } from './call-journal.ts';
import { recordWith } from './recording.ts';
import type { Services } from './services.ts';
import { judgeResult } from './tool-call.ts';

/** The time that the interpreter sees includes any in which either worker was down, so a longer one is looked up. */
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
  const span = raw.endedAt - raw.startedAt > trustedMs ? await spanOf(services, activityId) : undefined;
  const judged = value === undefined ? {} : judgeResult(order.request, value, config.ceilings.ValueSize);
  const outcome = redactOutcome(config, { ...rest, ...span, ...judged });
  return recordWith(services, order.run.id, undefined, async (tx) => {
    const call = { entry: entryOf(order), outcome };
    if (outcome.failure?.delivery !== 'unknown') return (await settleCalls(tx, [call]))[0] as Outcome;
    await claimCalls(tx, [call]);
    return outcome;
  });
}

/** When Temporal recorded the start and the end of an activity of the calling execution. */
async function spanOf(
  { executions }: Services,
  activityId: string,
): Promise<Pick<Outcome, 'startedAt' | 'endedAt'> | undefined> {
  const { workflowId = '', runId } = Context.current().info.workflowExecution ?? {};
  const events = (await executions.client.workflow.getHandle(workflowId, runId).fetchHistory()).events ?? [];
  const scheduled = events.find((event) => event.activityTaskScheduledEventAttributes?.activityId === activityId);
  const [started, ended] = events.filter((event) => {
    const change =
      event.activityTaskStartedEventAttributes ??
      event.activityTaskCompletedEventAttributes ??
      event.activityTaskFailedEventAttributes ??
      event.activityTaskTimedOutEventAttributes;
    return change && String(change.scheduledEventId) === String(scheduled?.eventId);
  });
  return started && ended && { startedAt: tsToMs(started.eventTime), endedAt: tsToMs(ended.eventTime) };
}
