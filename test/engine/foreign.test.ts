import { setTimeout as sleep } from 'node:timers/promises';
import { ApplicationFailure } from '@temporalio/common';
import { expect, test } from 'vitest';
import { useStepwell } from '../support/stepwell.ts';
import { flow } from './scenarios.ts';
import { otherQueue, temporalOf, withOtherWorker } from './temporal.ts';

const sw = useStepwell();

const tool = (name, keys = '') => `{ Tool: ${name}, Locator: 'activity://${otherQueue(sw)}/${name}', ${keys} }`;
const paying = () =>
  flow(`
Operations: [${tool('pay')}]
Steps: [{ ExecuteTool: Pay, Operations: [pay] }, { Wait: W, Question: Paid? }]`);

const poll = (read) => expect.poll(read, { timeout: 30_000 });

/** Starts a payment, and stops Stepwell's worker once it has nothing left to do but wait for that. */
async function beginAndStop() {
  const handle = await sw.begin(paying());
  const execution = (await temporalOf(sw)).workflow.getHandle(handle.id);
  const pending = async () => {
    const { pendingActivities, pendingWorkflowTask } = (await execution.describe()).raw;
    return [
      ...pendingActivities.map(({ activityType }) => activityType.name),
      ...(pendingWorkflowTask ? ['task'] : []),
    ];
  };
  await poll(pending).toEqual(['pay']);
  await sw.stopWorker();
  return { handle, paid: () => poll(pending).toEqual(['task']) };
}

test("activity:// calls anyone's activity once, with its input in the clear", async () => {
  let refusals = 0;
  const activities = {
    measure: async ({ page }) => page.length,
    refuse: async () => {
      refusals++;
      throw ApplicationFailure.retryable('Out of stock');
    },
  };
  const workflow = flow(`
Operations: [${tool('measure')}, ${tool('refuse')}]
Steps:
  - { ForEach: A, Items: [1, 2, 3, 4, 5, 6, 7, 8], Concurrency: 8, Operations: [measure], Input: { page: { Field: Trigger.page } } }
  - { ExecuteTool: B, Operations: [refuse] }`);
  const run = await withOtherWorker(sw, activities, sw.run(workflow, { input: { page: 'x'.repeat(600_000) } }));
  expect(run).toMatchObject({
    status: 'failed',
    error: { message: 'Out of stock' },
    steps: { A: { output: Array(8).fill(600_000) } },
  });
  expect(refusals).toBe(1);
});

test("it does not reach Stepwell's own activities", async () => {
  const own = `{ Tool: Own, Locator: 'activity://${sw.config.temporal.taskQueue}/loadWorkflow' }`;
  const run = await sw.run(flow(`{ Operations: [${own}], Steps: [{ ExecuteTool: T, Operations: [Own] }] }`));
  expect(run.error).toMatchObject({ code: 'bad_locator' });
});

test('time without either worker is not working time', async () => {
  const { handle, paid } = await beginAndStop();
  await sleep(1000);
  const servedFrom = Date.now();
  await withOtherWorker(sw, { pay: () => sleep(100, 'paid') }, paid);
  const servedMs = Date.now() - servedFrom;
  await sleep(1000);
  await sw.startWorker();
  const { steps, usage } = await handle.result();
  expect(steps.Pay.output).toBe('paid');
  expect(usage.workingMs).toBeGreaterThanOrEqual(99);
  expect(usage.workingMs).toBeLessThanOrEqual(servedMs);
});

test('a call that no worker takes costs nothing, and ends at its own Timeout', async () => {
  const run = await sw.run(
    flow(`
Budget: { Duration: PT0.1S }
OnExhausted: { Return: out of time }
Operations: [${tool('look', 'Idempotent: true, Timeout: PT0.5S')}]
Steps: [{ ExecuteTool: T, Operations: [look], OnExhausted: { Return: { Field: Error.Message } } }]`),
  );
  expect(run).toMatchObject({ output: expect.stringContaining('No worker took'), usage: { calls: 0, workingMs: 0 } });
});

test('a side effect that ended just before a cancel is not repeated by a rerun', async () => {
  let payments = 0;
  const { handle, paid } = await beginAndStop();
  const rerun = await withOtherWorker(sw, { pay: async () => `paid ${++payments}` }, async () => {
    await paid();
    await handle.cancel();
    await sw.startWorker();
    expect((await handle.result()).status).toBe('cancelled');
    return (await handle.rerun()).result();
  });
  expect(rerun.steps.Pay.output).toBe('paid 1');
});
