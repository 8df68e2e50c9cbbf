import { type ActivityOptions, proxyActivities, proxyLocalActivities } from '@temporalio/workflow';
import type { Activities } from '../activities/index.ts';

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

/** For quick store access. It runs again whenever the workflow task is lost, so it must be safe to repeat. */
export function local(summary?: string): Activities {
  return proxyLocalActivities<Activities>({ startToCloseTimeout: storeTimeoutMs, retry, summary });
}
