import { cpus } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';

const lookMs = 100;
const longestMs = 5000;
const idleMs = () => cpus().reduce((sum, { times }) => sum + times.idle, 0);

/** Lets the servers finish what the contender before left them to do: waits until the cores are three quarters idle. */
export async function untilQuiet() {
  for (let waited = 0; waited < longestMs; waited += lookMs) {
    const before = idleMs();
    await sleep(lookMs);
    if (idleMs() - before >= 0.75 * lookMs * cpus().length) return;
  }
}
