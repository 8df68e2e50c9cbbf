import { setTimeout as sleep } from 'node:timers/promises';
import type { Experiment, ExperimentHandle, ResultOptions } from '../evaluations.ts';

const [shortestPollMs, longestPollMs] = [20, 250];

/** Reports an experiment's progress until it is no longer running, and then gives it whole. */
export async function awaitResult(
  { progress, read }: Pick<ExperimentHandle, 'progress' | 'read'>,
  { signal, onProgress }: ResultOptions,
): Promise<Experiment> {
  for (let pollMs = shortestPollMs; ; pollMs = Math.min(pollMs * 1.2, longestPollMs)) {
    const now = await progress();
    onProgress?.(now);
    if (now.status !== 'running') return read();
    await sleep(pollMs, undefined, { signal });
  }
}
