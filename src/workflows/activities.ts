import { RawValue } from '@temporalio/common';
import { type ActivityOptions, proxyActivities, scheduleLocalActivity } from '@temporalio/workflow';
import type { Activities } from '../activities/index.ts';
import { inlineMarker } from '../plan/turn.ts';
import { payloadConverter } from './payload-converter.ts';

/**
 * Failures of the work come back as values, so Temporal retries only an activity that was lost with its worker or could
 * not reach the store. The store counts how often a call has been taken up.
 */
const retry = { initialInterval: 200, maximumInterval: 5000 };

export const storeTimeoutMs = 15 * 60_000;

export function remote(options: ActivityOptions = {}): Activities {
  return proxyActivities<Activities>({
    startToCloseTimeout: storeTimeoutMs,
    heartbeatTimeout: 5000,
    cancellationType: 'TRY_CANCEL',
    retry,
    ...options,
  });
}

/**
 * For quick work. A local activity runs again whenever its workflow task is lost, so it must be safe to repeat. Its
 * arguments never reach the history, so they are not moved to the store either.
 */
export function local<Name extends keyof Activities>(
  name: Name,
  summary: string,
  ...args: Parameters<Activities[Name]>
): ReturnType<Activities[Name]> {
  const options = { startToCloseTimeout: storeTimeoutMs, retry, summary };
  // The Temporal UI shows a local activity by its type alone, so calls are named for their steps.
  const type = name === 'callTools' ? `call ${summary}` : name;
  return scheduleLocalActivity(type, args.map(inline), options) as ReturnType<Activities[Name]>;
}

/** An argument that stays in its payload, however large it is. */
export function inline(value: unknown): RawValue {
  const { metadata, data } = payloadConverter.toPayload(value);
  return RawValue.fromPayload({ metadata: { ...metadata, [inlineMarker]: new Uint8Array([49]) }, data });
}
