import { setTimeout as sleep } from 'node:timers/promises';
import { describe, test } from 'vitest';
import { flow } from '../engine/scenarios.ts';
import { Deployment } from '../support/stepwell.ts';
import { forkWorker } from './cluster.ts';

const promisedMs = 15_000;

/** Runs a chain on one worker, strikes it while the `nth` request is in flight, and has another worker take over. */
async function strike(onTestFinished, { operation, nth, signal }) {
  const sw = await new Deployment({ worker: false }).start();
  // With few slots it has few polls open, each of which swallows a task while it is paused.
  const first = await forkWorker(sw, { calls: 1, workflowTasks: 2 });
  onTestFinished(async () => {
    await first.kill();
    await sw.stop();
  });
  const struck = new Promise((resolve) => {
    const answer = async ({ body, query }, count) => {
      if (count === nth) resolve(first.child.kill(signal));
      return Number(body.n ?? query.n);
    };
    for (const path of ['/get', '/post']) sw.http.on(path, answer);
  });
  const handle = await sw.begin(
    flow(`{ Steps: [{ ForEach: E, Operations: [${operation}], Input: { n: { Field: Item } } }] }`),
    {
      input: [1, 2, 3, 4, 5, 6],
    },
  );
  await struck;
  await sw.startWorker();
  const replacedAt = Date.now();
  const run = await handle.result();
  const sent = () => sw.http.requests.map(({ body, query }) => body.n ?? query.n).join('');
  return { sw, first, handle, run, sent, movedMs: Date.now() - replacedAt };
}

describe.concurrent.each([
  ['in an activity', 1],
  ['in a chain of local activities', 5],
])('a call that is cut off %s', { timeout: 120_000 }, (_, nth) => {
  test('is picked up at no new charge if it is idempotent', async ({ expect, onTestFinished }) => {
    const { run, sent, movedMs } = await strike(onTestFinished, { operation: 'Get', nth, signal: 'SIGKILL' });
    expect(run).toMatchObject({ output: [1, 2, 3, 4, 5, 6], usage: { calls: 6 } });
    expect(sent()).toBe('123456'.replace(nth, `${nth}${nth}`));
    expect(movedMs).toBeLessThan(promisedMs);
  });

  test('is Interrupted if it is not, until its paused worker wakes with the result', async ({
    expect,
    onTestFinished,
  }) => {
    const { first, handle, run, sent } = await strike(onTestFinished, { operation: 'Post', nth, signal: 'SIGSTOP' });
    expect(run.waits).toMatchObject([{ kind: 'Interrupted', input: { n: nth } }]);
    first.child.kill('SIGCONT');
    await expect.poll(async () => (await handle.read()).output, { timeout: 30_000 }).toEqual([1, 2, 3, 4, 5, 6]);
    await sleep(500);
    expect(sent()).toBe('123456');
  });
});
