import { expect, test, vi } from 'vitest';
import { never, Reply, useStepwell } from '../support/stepwell.ts';
import { flow } from './scenarios.ts';
import { temporalOf } from './temporal.ts';

const sw = useStepwell();
const poll = (read) => expect.poll(read, { timeout: 20_000 });

const invoking = (steps) => `
Operations: [{ Tool: Invoke, Locator: 'embedded://action.invoke-workflow' }]
${steps}`;
function stuck(name) {
  sw.http.on('/get', never);
  return flow(`{ Workflow: ${name}, Steps: [{ ExecuteTool: T, Operations: [Get], Input: {} }] }`);
}
const childIsStuck = () => vi.waitUntil(() => sw.http.to('/get').length, { timeout: 20_000 });
const childOf = (name) =>
  `{ ExecuteTool: Child, Operations: [Invoke], Input: { workflow: ${name}, execution: child }, When: { Equals: [{ Field: Item }, 1] } }`;
const runsOf = async (workflow) => (await sw.client.runs.list({ workflow })).items;

/** Steps whose first branch waits for a child run, and whose second fails once that child is under way. */
function haltedBeside(name) {
  sw.http.on('/flaky', async () => {
    await childIsStuck();
    return new Reply(400);
  });
  return `[{ ForEach: E, Items: [1, 2], Concurrency: 2, Steps: [${childOf(name)}, { ExecuteTool: T, Operations: [Flaky], Input: {} }] }]`;
}

test.each([
  ['a turn', 'OfTurn', (steps) => `Steps: ${steps}`],
  ['a hook', 'OfHook', (steps) => `Steps: []\nHooks: [{ Hook: H, Steps: ${steps} }]`],
])('the child run of a halted branch of %s is cancelled', async (_, name, place) => {
  await sw.run(flow(invoking(place(haltedBeside(name)))), { callees: [stuck(name)] });
  await poll(() => runsOf(name)).toMatchObject([{ status: 'cancelled' }]);
});

test('a parent hears of a child that is terminated', async () => {
  const parent = await sw.begin(flow(invoking(`Steps: [{ ForEach: E, Items: [1], Steps: [${childOf('Ended')}] }]`)), {
    callees: [stuck('Ended')],
  });
  await childIsStuck();
  const [{ id }] = await runsOf('Ended');
  await (await temporalOf(sw)).workflow.getHandle(id).terminate();
  await poll(parent.read).toMatchObject({ status: 'failed', error: { code: 'terminated' } });
});

test('a rerun runs a failed child again, and reuses one that completed', async () => {
  const child =
    'name: child\nsteps: [{ name: pay, type: action.http, with: { method: POST, url: $HTTP/post } }, { name: get, type: action.http, with: { url: $HTTP/flaky } }]';
  const call = (name) => `{ name: ${name}, type: action.invoke-workflow, with: { workflow: child, execution: child } }`;
  sw.http.on('/flaky', (_, count) => (count === 2 ? new Reply(500) : {}));
  const failed = await sw.run(`name: parent\nsteps: [${call('first')}, ${call('second')}]`, { callees: [child] });
  expect(failed.error).toMatchObject({ step: 'second' });
  const again = await sw.client.runs.get(failed.id).rerun();
  expect((await again.result()).status).toBe('completed');
  expect((await (await again.rerun()).result()).status).toBe('completed');
  expect([sw.http.to('/post').length, sw.http.to('/flaky').length]).toEqual([2, 3]);
});

const payer = 'name: payer\nsteps: [{ name: pay, type: action.http, with: { method: POST, url: $HTTP/post } }]';
const paying = (wait) => `
name: parent
steps:
  - { name: child, type: action.invoke-workflow, with: { workflow: payer, execution: child, wait: ${wait} } }
  - { name: later, type: action.http, with: { url: $HTTP/get } }`;

test.each([true, false])(
  'a rerun does not repeat a child with wait: %s, even from a later step or once it is deleted',
  async (wait) => {
    const first = await sw.run(paying(wait), { callees: [payer] });
    const [{ id }] = await runsOf('payer');
    await sw.client.runs.get(id).result();
    const rerun = async (options) => (await (await sw.client.runs.get(first.id).rerun(options)).result()).steps.child;
    expect(await rerun({ from: 'later' })).toEqual(first.steps.child);
    expect(sw.http.to('/post')).toHaveLength(1);
    await sw.client.runs.get(id).delete();
    expect(await rerun({})).toEqual(first.steps.child);
    expect(await runsOf('payer')).toEqual([]);
  },
);

test('a hook hears that its child has ended', async () => {
  const hook = `Steps: []\nHooks: [{ Hook: H, Steps: [{ ForEach: E, Items: [1], Steps: [${childOf('Quick')}] }] }]`;
  const { id } = await sw.run(flow(invoking(hook)), { callees: [flow('{ Workflow: Quick, Steps: [] }')] });
  await poll(async () => Object.keys((await sw.client.runs.get(id).read()).hooks)).toEqual(['H']);
});
