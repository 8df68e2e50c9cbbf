import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { gate } from '../service/processes.ts';
import { never, useStepwell } from '../support/stepwell.ts';
import { expectSoundLog, flow } from './scenarios.ts';
import { historyOf } from './temporal.ts';

const sw = useStepwell();
const each = (operation, concurrency) =>
  flow(
    `{ Steps: [{ ForEach: E, Concurrency: ${concurrency}, Operations: [${operation}], Input: { n: { Field: Item } } }] }`,
  );
const range = (count) => [...Array(count).keys()];

async function activitiesOf(run) {
  const events = await historyOf(sw, run);
  return events.filter((event) => event.activityTaskScheduledEventAttributes?.activityType.name.startsWith('callTool'));
}

test('a chain of quick side effects needs few activities, and sends each once, in order', async () => {
  const run = await sw.run(each('Post', 1), { input: range(60) });
  expect(sw.http.requests.map(({ body }) => body.n)).toEqual(range(60));
  expect(await sw.events(run, 'call.completed')).toHaveLength(60);
  expect((await activitiesOf(run)).length).toBeLessThan(30);
});

test('a wide ForEach keeps its concurrency and its order', async () => {
  sw.http.on('/get', ({ query }) => sleep(5, Number(query.n)));
  const run = await sw.run(each('Get', 16), { input: range(400) });
  expect(run).toMatchObject({ output: range(400), usage: { calls: 400 } });
  expect(sw.http.requests).toHaveLength(400);
  expect(sw.http.peak).toBeLessThanOrEqual(16);
  expect((await activitiesOf(run)).length).toBeLessThan(200);
});

test('a call that turns slow is not sent again, and does not hold up the others', async () => {
  const others = {};
  const lastSent = new Promise((resolve) => {
    others.resolve = resolve;
  });
  sw.http.on('/post', async ({ body }) => {
    if (body.n === 39) others.resolve();
    if (body.n === 10) await lastSent;
    return body.n;
  });
  const run = await sw.run(each('Post', 4), { input: range(40) });
  expect(run.output).toEqual(range(40));
  expect(sw.http.requests).toHaveLength(40);
});

test('a tool that turns slow does not hold up a cancel', async () => {
  sw.http.on('/post', ({ body }) => (body.n < 8 ? body : never()));
  const handle = await sw.begin(each('Post', 1), { input: range(20) });
  await expect.poll(() => sw.http.requests, { timeout: 20_000 }).toHaveLength(9);
  await handle.cancel();
  expect(await handle.result()).toMatchObject({ status: 'cancelled', usage: { calls: 9 } });
  await expect.poll(() => sw.http.aborted, { timeout: 20_000 }).toBe(1);
  const events = await sw.events(handle);
  expectSoundLog(events);
  expect(events.slice(-3)).toMatchObject([
    { type: 'call.failed', input: { n: 8 }, error: { message: expect.stringContaining('may have had its effect') } },
    { type: 'step.failed', time: events.at(-1).time },
    { type: 'turn.ended' },
  ]);
});

test('a tool that was quick in an earlier run needs no activity, and one that was slow keeps its own', async () => {
  const activitiesAt = async (ms) => {
    sw.http.on('/post', ({ body }) => sleep(ms, body.n));
    const run = await sw.run(each('Post', 2), { input: [7] });
    expect(run.output).toEqual([7]);
    return (await activitiesOf(run)).length;
  };
  expect(await activitiesAt(0)).toBe(1);
  await expect.poll(() => activitiesAt(0), { timeout: 20_000 }).toBe(0);
  expect([await activitiesAt(400), await activitiesAt(400)]).toEqual([1, 1]);
});

describe('a worker with two slots', () => {
  const small = useStepwell({ worker: { calls: 2 } });

  test('does not pile calls onto a quick service that has begun to hang', async () => {
    const workflow = each('Post', 1);
    for (const n of range(3)) await small.run(workflow, { input: [n] });
    const mended = gate();
    small.http.reset();
    small.http.on('/post', ({ body }) => mended.opened.then(() => body.n));
    const handles = await Promise.all(range(12).map((n) => small.begin(workflow, { input: [n] })));
    await sleep(2000);
    const held = small.http.requests.length;
    mended.open();
    expect((await Promise.all(handles.map((handle) => handle.result()))).map((run) => run.output[0])).toEqual(
      range(12),
    );
    expect(small.http.requests).toHaveLength(12);
    expect(held).toBeLessThanOrEqual(6);
  });
});
