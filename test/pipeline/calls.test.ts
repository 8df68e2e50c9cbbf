import { setTimeout as delay } from 'node:timers/promises';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { never, Reply, useStepwell } from '../support/stepwell.ts';
import { http, runnerOf, set } from './steps.ts';

const secret = 'tok-5f1c9a7e2b';
const stepwell = useStepwell({
  config: { Secrets: ['CRM_TOKEN'], Variables: { REGION: 'eu' } },
  env: { CRM_TOKEN: secret },
});
const run = runnerOf(stepwell);

describe('order', () => {
  test('four independent model steps overlap', async () => {
    stepwell.model.replies(async () => {
      for (let polls = 0; stepwell.model.requests.length < 4 && polls < 500; polls++) await delay(10);
      return { json: { total: 1 } };
    });
    const schema = { type: 'object', properties: { total: { type: 'number' } } };
    const steps = ['a', 'b', 'c', 'd'].map((name) => ({
      name,
      type: 'ai.extract',
      with: { input: `${name}: 1`, schema },
    }));
    const result = await run({ defaultModel: 'mock/small', steps, output: '{{ steps.d.output.total }}' });
    expect(result).toMatchObject({ output: 1, usage: { rounds: 4 } });
    expect(stepwell.model.requests.map(({ model }) => model)).toEqual(Array(4).fill('small'));
    expect(stepwell.model.peak).toBe(4);
  });

  test('the first failure in the list is reported, though a later one came sooner', async () => {
    stepwell.http.on('/slow', () => delay(300, new Reply(404)));
    stepwell.http.on('/quick', new Reply(404));
    const { error } = await run({ steps: [http('slow', '/slow'), http('quick', '/quick')] });
    expect(error).toMatchObject({ step: 'slow', statusCode: 404 });
  });

  test('random graphs give the result and the side effects of running the list', async () => {
    const shape = fc.record({
      kind: fc.constantFrom('read', 'read', 'write', 'set', 'loop', 'break'),
      reads: fc.array(fc.nat(), { maxLength: 2 }),
      ms: fc.nat(25),
    });
    const counts = { set: 'seen', loop: 'count' };
    const graphs = fc.sample(fc.array(shape, { minLength: 5, maxLength: 9 }), { seed: 11, numRuns: 6 });

    /** A read gives how many writes there have been, so a read that overtakes a write changes the result. */
    async function outcome(graph, settings) {
      const writes = [];
      const path = `/graph-${graphs.indexOf(graph)}-${settings.concurrency}`;
      stepwell.http.on(path, async ({ method, query, body }) => {
        await delay(Number(query.ms));
        if (query.broken === 'true') return new Reply(404);
        return method === 'POST' ? writes.push(body) : writes.length;
      });
      const steps = graph.map(({ kind, reads, ms }, i) => {
        const name = `s${i}`;
        const seen = (i ? reads : [])
          .map((n) => `{{ steps.s${n % i}.output.${counts[graph[n % i].kind] ?? 'body'} }}`)
          .join('-');
        const url = `${path}?ms=${ms}&broken=${kind === 'break' && i > 1}&seen=${seen}`;
        const write = (as) => http(as, url, { method: 'POST', body: `${name} ${seen}` });
        if (kind === 'loop') {
          const inner = [
            http(`${name}r`, url),
            write(`${name}w`),
            set(`${name}s`, { n: `{{ steps.${name}r.output.body }}` }),
          ];
          return { name, type: 'control.foreach', items: [1, 2], as: 'n', steps: inner };
        }
        return kind === 'set' ? set(name, { seen }) : kind === 'write' ? write(name) : http(name, url);
      });
      const result = (step) => `{{ steps.${step.name}.output${step.type === 'action.http' ? '.body' : ''} }}`;
      const { status, output, error } = await run({
        settings,
        steps,
        output: Object.fromEntries(steps.map((step) => [step.name, result(step)])),
      });
      return { status, output, failed: error?.step, writes };
    }

    const pairs = await Promise.all(
      graphs.map((graph) => Promise.all([outcome(graph, {}), outcome(graph, { concurrency: 1 })])),
    );
    for (const [overlapped, serial] of pairs) expect(overlapped).toEqual(serial);
    expect(new Set(pairs.map(([{ status }]) => status))).toEqual(new Set(['completed', 'failed']));
  });
});

describe('retries', () => {
  const automatic = { retry: 'automatic' };
  const inside = (type) => (step) => ({ name: 'each', type, items: [1], as: 'n', steps: [step] });

  test.each([
    ['are off by default', { requests: 1 }],
    ["follow the workflow's policy", { settings: automatic, step: { retry: 'inherit' }, requests: 3 }],
    ["follow the step's policy", { step: { retry: { mode: 'automatic', maxAttempts: 2 } }, requests: 2 }],
    ['stop at the ceiling', { step: { retry: { mode: 'automatic', maxAttempts: 10 } }, requests: 3 }],
    ['can be turned off for a step', { settings: automatic, step: { retry: { mode: 'never' } }, requests: 1 }],
    ['do not come from old counts', { settings: { retries: 3 }, step: { retries: 3 }, requests: 1 }],
    ['cover the website reader', { settings: automatic, step: { type: 'action.website-reader' }, requests: 3 }],
    ['never repeat a POST', { settings: automatic, request: { method: 'POST' }, requests: 1 }],
    ['leave a 500 alone', { settings: automatic, status: 500, requests: 1 }],
    ['give up on a wait beyond five minutes', { settings: automatic, status: 429, after: '301', requests: 1 }],
    ['work in a foreach', { settings: automatic, wrap: inside('control.foreach'), requests: 3 }],
    ['do not work in a parallel_map', { settings: automatic, wrap: inside('control.parallel_map'), requests: 1 }],
  ])('%s', async (_, { settings = {}, step, request, status = 503, after = '0', wrap = (one) => one, requests }) => {
    stepwell.http.on('/get', new Reply(status, {}, { 'retry-after': after }));
    const result = await run({ settings, steps: [wrap({ ...http('get', '/get', request), ...step })] });
    expect(result).toMatchObject({ status: 'failed', error: { step: 'get', statusCode: status } });
    expect(stepwell.http.requests).toHaveLength(requests);
  });

  test('cover a timeout, and wait as long as Retry-After says', async () => {
    const times = [];
    stepwell.http.on('/get', (_, count) => {
      times.push(Date.now());
      return [never(), new Reply(429, {}, { 'retry-after': '2' }), 'at last'][count - 1];
    });
    const steps = [{ ...http('get', '/get'), ...automatic }];
    const result = await run({ settings: { timeout: 500 }, steps, output: '{{ steps.get.output.body }}' });
    expect(result).toMatchObject({ output: 'at last', usage: { calls: 3 } });
    expect(times[2] - times[1]).toBeGreaterThanOrEqual(1990);
  });
});

test('a secret reaches its server and is kept nowhere, even when echoed', async () => {
  stepwell.http.on('/get', ({ headers }) => headers);
  const headers = { authorization: 'Bearer {{ env.CRM_TOKEN }} {{ env.REGION }} {{ input.who }}' };
  const result = await run(
    { steps: [http('get', '/get', { headers })], output: '{{ env.REGION }}' },
    { who: '{{ env.CRM_TOKEN }}' },
  );
  expect(result.output).toBe('eu');
  expect(stepwell.http.requests[0].headers.authorization).toBe(`Bearer ${secret} eu {{ env.CRM_TOKEN }}`);
  expect(JSON.stringify([result, await stepwell.events(result)])).not.toContain(secret);
});

test.each([
  ['BestEffort', { first: '/a', second: null }],
  [{ Return: { got: '{{ steps.a.output.body }}' } }, { got: '/a' }],
  [{ Return: { got: { Field: 'a.body' } } }, { got: '/a' }],
])('a budget that runs out under %j stops the calls', async (onExhausted, output) => {
  stepwell.http.on('/a', '/a');
  const result = await run({
    settings: { budget: { Calls: 1 }, onExhausted },
    steps: [http('a', '/a'), { ...http('b', '/b'), dependsOn: ['a'] }],
    output: { first: '{{ steps.a.output.body }}', second: '{{ steps.b.output.body }}' },
  });
  expect(result).toMatchObject({ status: 'completed', partial: true, output });
  expect(stepwell.http.requests).toHaveLength(1);
});

describe('action.invoke-workflow', () => {
  const double = {
    name: 'double',
    inputs: [
      { name: 'n', type: 'number' },
      { name: 'by', type: 'number', default: 2 },
    ],
    steps: [{ name: 'guard', type: 'control.fail', condition: 'input.n < 0', message: 'Below zero.' }],
    output: { result: '{{ input.n | times: input.by }}' },
  };
  const greet = {
    Workflow: 'Greet',
    Triggers: [{ New: 'Start', Schema: { type: 'object', properties: { Name: { type: 'string' } } } }],
    Steps: [],
    Output: { Value: { Line: { Text: 'Hello, {{ Trigger.Name }}' } } },
  };
  const calling = (settings) => ({
    steps: [{ name: 'call', type: 'action.invoke-workflow', with: { workflow: 'workflows.double', ...settings } }],
    output: '{{ steps.call.output }}',
  });

  test.each(['inline', 'child'])('runs a workflow of either format %s', async (execution) => {
    await stepwell.push(double, greet);
    const input = { n: 4, by: '{{ input.absent | default: null }}' };
    expect((await run(calling({ execution, input }))).output).toEqual({ result: 8, files: [] });
    const greeting = calling({ execution, workflow: '{{ input.which }}', input: { Name: 'you' } });
    expect((await run(greeting, { which: 'Greet' })).output).toEqual({ Line: 'Hello, you', files: [] });
  });

  test("reports a child's rejection under the invoking step", async () => {
    await stepwell.push(double);
    const { error } = await run(calling({ execution: 'child', input: { n: -1 } }));
    expect(error).toMatchObject({ code: 'workflow_rejected', message: 'Below zero.', step: 'call' });
  });

  test('refuses a key that the callee does not declare', async () => {
    await stepwell.push(double);
    const { error } = await run(calling({ input: '{{ input }}' }), { n: 1, m: 2 });
    expect(error).toMatchObject({ code: 'invalid_input', message: expect.stringContaining('no input m') });
  });

  test('starts a child without waiting for it', async () => {
    await stepwell.push(double);
    const { output } = await run(calling({ execution: 'child', wait: false, tags: ['night'], input: { n: 1 } }));
    expect(await stepwell.client.runs.get(output.runId).result()).toMatchObject({
      output: { result: 2 },
      tags: ['night'],
    });
  });

  test('a conversation workflow calls a pipeline, and a reshape as a tool', async () => {
    await stepwell.push(double);
    const { output } = await stepwell.run({
      Workflow: 'Caller',
      Triggers: [{ New: 'Start' }],
      Operations: [{ Workflow: 'double' }, { Tool: 'Set', Locator: 'embedded://transform.set' }],
      Steps: [
        { WorkflowCall: 'Twice', Operations: ['double'], Input: { n: 5 } },
        { ExecuteTool: 'Mark', Operations: ['Set'], Input: { input: { Field: 'Twice' }, fields: { seen: true } } },
      ],
      Output: { Value: { Field: 'Mark' } },
    });
    expect(output).toEqual({ result: 10, seen: true });
  });
});
