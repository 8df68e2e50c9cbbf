import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { gate } from '../service/processes.ts';
import { never, Reply } from '../support/stepwell.ts';
import { expectSoundLog, flow, scenarios } from './scenarios.ts';

const failsFirst =
  (times, status = 503) =>
  (_, count) =>
    count <= times ? new Reply(status) : 'fine';
const slow = '{ Tool: Slow, Locator: $HTTP/slow, Timeout: PT0.8S }';
const keys = (requests) => new Set(requests.map(({ headers }) => headers['idempotency-key']));

scenarios({ config: { Ceilings: { FailedAttempts: 2 } } }, (sw) => {
  test('a step tries again after Retry-After, and each try is charged', async () => {
    const times = [];
    sw.http.on(
      '/flaky',
      (_, count) => times.push(Date.now()) && (count < 2 ? new Reply(429, {}, { 'retry-after': '1' }) : 'fine'),
    );
    const run = await sw.run(flow('{ Steps: [{ ExecuteTool: T, Operations: [Flaky], Attempts: 3 }] }'));
    expect(run).toMatchObject({ output: 'fine', usage: { calls: 2 } });
    expect(times[1] - times[0]).toBeGreaterThanOrEqual(1000);
  });

  test("the turn's next attempt resumes at the failed step, and then it is unrecoverable", async () => {
    const workflow = flow(
      '{ Steps: [{ ExecuteTool: Paid, Operations: [Post] }, { ExecuteTool: T, Operations: [Flaky] }] }',
    );
    sw.http.on('/flaky', failsFirst(1));
    const run = await sw.run(workflow);
    expect(run).toMatchObject({ status: 'completed', usage: { calls: 3 } });
    expect(sw.http.to('/post')).toHaveLength(1);
    expect(await sw.events(run, 'turn.attempt_failed')).toMatchObject([{ attempt: 1, error: { step: 'T' } }]);
    expectSoundLog(await sw.events(run));

    sw.http.on('/flaky', new Reply(503));
    expect(await sw.run(workflow)).toMatchObject({
      status: 'unrecoverable',
      error: { step: 'T', statusCode: 503 },
      usage: { calls: 3 },
    });
  });

  test('a 4xx ends the turn at once, whatever the attempts', async () => {
    sw.http.on('/flaky', new Reply(404));
    const run = await sw.run(flow('{ Steps: [{ ExecuteTool: T, Operations: [Flaky], Attempts: 3 }] }'));
    expect(run.status).toBe('failed');
    expect(sw.http.requests).toHaveLength(1);
  });

  test('two failing providers and two attempts make four requests in one attempt of the turn', async () => {
    sw.model.replies(new Reply(500, { error: { message: 'down' } }));
    const run = await sw.run(flow('{ Steps: [{ ModelCall: M, Model: [mock/a, mock/b], Attempts: 2 }] }'));
    expect(sw.model.requests.map(({ model }) => model).join('')).toBe('abababab');
    expect(run).toMatchObject({ status: 'unrecoverable', usage: { rounds: 4 } });
  });

  test('a reply that breaks its schema is asked for again, with the reason', async () => {
    sw.model.replies({ json: { n: 'one' } }, { json: { n: 1 } });
    const schema = '{ type: object, required: [n], properties: { n: { type: number } } }';
    const run = await sw.run(flow(`{ Steps: [{ ModelCall: M, Attempts: 2, Schema: ${schema} }] }`));
    expect(run.output).toEqual({ n: 1 });
    expect(sw.model.requests[1].last).toContain('n must be number');
  });

  test('a side effect that failed is not sent again by the turn or by a caller', async () => {
    sw.http.on('/post', new Reply(500));
    const callee = flow('{ Workflow: Callee, Steps: [{ ExecuteTool: T, Operations: [Post] }] }');
    const run = await sw.run(
      flow('{ Operations: [{ Workflow: Callee }], Steps: [{ WorkflowCall: C, Operations: [Callee], Attempts: 3 }] }'),
      { callees: [callee] },
    );
    expect(run.status).toBe('failed');
    expect(sw.http.requests).toHaveLength(1);
  });

  test("a sibling's retryable failure does not get a failed side effect sent again", async () => {
    sw.http.on('/post', new Reply(500));
    sw.http.on('/flaky', failsFirst(1));
    const run = await sw.run(flow('{ Steps: [{ ExecuteTool: T, Operations: [Flaky, Post] }] }'));
    expect(run.status).toBe('failed');
    expect(sw.http.to('/post')).toHaveLength(1);
  });

  test("a side effect's declared attempts are its sends in the whole turn, under one key", async () => {
    sw.http.on('/post', new Reply(500));
    const run = await sw.run(flow('{ Steps: [{ ExecuteTool: T, Operations: [Post], Attempts: 3 }] }'));
    expect(run.status).toBe('failed');
    expect(sw.http.requests).toHaveLength(3);
    expect(keys(sw.http.requests).size).toBe(1);
  });

  test("a model's side effect is sent once, its safe call is tried again, and it reads the errors", async () => {
    sw.http.on('/post', new Reply(500));
    sw.http.on('/flaky', failsFirst(1));
    sw.model.replies({ calls: [['Post'], ['Flaky'], ['Get'], ['Flaky', '{oops']] }, 'Done');
    const run = await sw.run(
      flow(
        '{ Output: Content, Steps: [{ ModelCall: M, Operations: [Post, Flaky] }, { ExecuteModelToolCall: X, Attempts: 2 }, DeliverResults] }',
      ),
    );
    expect(run).toMatchObject({ output: { Content: 'Done' }, usage: { calls: 3 } });
    expect(run.steps.X.output).toMatchObject([
      { Error: expect.stringContaining('500') },
      { Result: 'fine' },
      { Error: expect.stringContaining('no operation Get') },
      { Error: expect.stringContaining('could not be read') },
    ]);
    expect(sw.model.requests[1].messages.filter(({ role }) => role === 'tool')).toHaveLength(4);
  });

  test('a retried workflow resumes at its failed call', async () => {
    sw.http.on('/flaky', failsFirst(2));
    const callee = flow(
      '{ Workflow: Callee, Steps: [{ ExecuteTool: A, Operations: [Post] }, { ExecuteTool: B, Operations: [Flaky] }] }',
    );
    const run = await sw.run(
      flow('{ Operations: [{ Workflow: Callee }], Steps: [{ WorkflowCall: C, Operations: [Callee], Attempts: 3 }] }'),
      { callees: [callee] },
    );
    expect(run).toMatchObject({ output: 'fine', usage: { calls: 7 } });
    expect(Object.keys(run.steps)).toEqual(['C']);
    expect(sw.http.to('/post')).toHaveLength(1);
    expect(await sw.events(run, 'turn.attempt_failed')).toEqual([]);
  });

  test('a side effect whose outcome is unknown is Interrupted, and a person decides', async () => {
    sw.http.on('/slow', (_, count) => (count === 2 ? 'sent again' : never()));
    const workflow = flow(
      `{ Operations: [${slow}], Steps: [{ ExecuteTool: T, Operations: [Slow], Input: { pay: 5 } }] }`,
    );
    const first = await sw.run(workflow);
    expect(first.waits).toMatchObject([{ kind: 'Interrupted', step: 'T', input: { pay: 5 } }]);
    await expect(sw.answer(first, {})).rejects.toMatchObject({ code: 'invalid_answer' });
    expect((await sw.answer(first, { Retry: true })).output).toBe('sent again');
    expect(keys(sw.http.requests).size).toBe(1);

    expect((await sw.answer(await sw.run(workflow), { Result: 'by hand' })).output).toBe('by hand');
    expect(await sw.decline(await sw.run(workflow))).toMatchObject({ status: 'failed', error: { code: 'declined' } });
    expect(sw.http.requests).toHaveLength(4);
  });

  test('a result that a person gives for an interrupted call must fit its Returns', async () => {
    sw.http.on('/slow', never);
    const returns = 'Returns: { type: array, items: { $ref: "#/$defs/id" }, $defs: { id: { type: integer } } }';
    const operation = slow.replace('{', `{ ${returns},`);
    const run = await sw.run(flow(`{ Operations: [${operation}], Steps: [{ ExecuteTool: T, Operations: [Slow] }] }`));
    await expect(sw.answer(run, { Result: ['one'] })).rejects.toMatchObject({ code: 'invalid_answer' });
    expect((await sw.answer(run, { Result: [1] })).output).toEqual([1]);
  });

  test("a budget's policy waits until an interrupted call is decided", async () => {
    sw.http.on('/slow', ({ body }) => (body.n === 1 ? never() : body.n));
    const each = '{ ForEach: E, Items: [1, 2, 3], Concurrency: 3, Operations: [Slow], Input: { n: { Field: Item } } }';
    const run = await sw.run(
      flow(`{ Operations: [${slow}], Budget: { Calls: 2 }, OnExhausted: BestEffort, Steps: [${each}] }`),
    );
    expect(run.waits).toMatchObject([{ kind: 'Interrupted' }]);
    expect(await sw.answer(run, { Result: 1 })).toMatchObject({ output: [1, 2, null], partial: true });
  });

  test('a grant for one failure does not send a side effect whose own question is still open', async () => {
    sw.http.on('/slow', never);
    const interrupted = async () => (await sw.client.waits.list()).items.some(({ step }) => step === 'Both');
    sw.http.on('/flaky', async (_, count) => {
      while (!(await interrupted())) await sleep(50);
      return count === 1 ? new Reply(500) : 'fine';
    });
    const callee = flow(
      `{ Workflow: Callee, Operations: [${slow}], Steps: [{ ExecuteTool: Both, Operations: [Slow, Flaky] }] }`,
    );
    const workflow = flow(
      '{ Operations: [{ Workflow: Callee }], Steps: [{ WorkflowCall: C, Operations: [Callee], OnExhausted: Wait }] }',
    );
    const asked = await sw.run(workflow, { callees: [callee] });
    const run = await sw.answer(asked, {}, asked.waits.find(({ kind }) => kind === 'Clarification').id);
    expect(run.waits).toMatchObject([{ kind: 'Interrupted' }]);
    expect((await sw.answer(run, { Result: 'paid' })).output).toEqual({ Slow: 'paid', Flaky: 'fine' });
    expect(sw.http.to('/slow')).toHaveLength(1);
  });

  test("a grant for a sibling's failure does not send a side effect that a person declined to send again", async () => {
    const held = gate();
    sw.http.on('/flaky', (_, count) => (count === 1 ? held.opened : 'fine'));
    sw.http.on('/post', ({ response }) => response.destroy());
    const handle = await sw.begin(
      flow(
        '{ Operations: [{ Workflow: Callee }], Steps: [{ WorkflowCall: C, Operations: [Callee], OnExhausted: Wait }] }',
      ),
      { callees: [flow('{ Workflow: Callee, Steps: [{ ExecuteTool: Both, Operations: [Flaky, Post] }] }')] },
    );
    await expect.poll(handle.read, { timeout: 20_000 }).toMatchObject({ waits: [{ kind: 'Interrupted' }] });
    await handle.decline();
    held.open(new Reply(400));
    expect((await handle.result()).waits).toMatchObject([{ question: expect.stringContaining('400') }]);
    const run = await sw.answer(handle, {});
    expect(sw.http.to('/post')).toHaveLength(1);
    expect(run).toMatchObject({ status: 'failed', error: { code: 'declined' } });
  });

  test('a failed item gives null under BestEffort, and a failed operation among several too', async () => {
    sw.http.on('/flaky', ({ query }) => (query.n === '2' ? new Reply(400) : query.n));
    const run = await sw.run(
      flow(`
Steps:
  - { ForEach: E, Items: [1, 2, 3], Operations: [Flaky], Input: { n: { Field: Item } }, OnExhausted: BestEffort }
  - { ExecuteTool: T, Operations: [Get, Flaky], Input: { n: 2 }, OnExhausted: BestEffort }`),
    );
    expect(run.steps.E.output).toEqual(['1', null, '3']);
    expect(run).toMatchObject({ output: { Get: { n: '2' }, Flaky: null }, partial: true });
    expect((await sw.events(run, 'step.exhausted')).map(({ step }) => step)).toEqual(['E', 'T']);
  });

  test("a step's Wait policy asks once for all its blocked calls", async () => {
    sw.http.on('/flaky', failsFirst(3));
    const run = await sw.run(
      flow(
        '{ Steps: [{ ForEach: E, Items: [1, 2, 3], Concurrency: 3, Operations: [Flaky], Input: {}, OnExhausted: Wait }] }',
      ),
    );
    expect(run.waits).toMatchObject([
      { kind: 'Clarification', step: 'E', input: { counter: 'Attempts', limit: 1, spent: 1 } },
    ]);
    expect((await sw.answer(run, {})).output).toEqual(['fine', 'fine', 'fine']);
  });
});
