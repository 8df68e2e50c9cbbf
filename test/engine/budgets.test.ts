import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { never, Reply } from '../support/stepwell.ts';
import { expectSoundLog, flow, scenarios } from './scenarios.ts';

const items = (count, concurrency = 1) =>
  `{ ForEach: Each, Items: ${JSON.stringify([...Array(count).keys()])}, Concurrency: ${concurrency}, Operations: [Get], Input: { n: { Field: Item } } }`;
const config = ({ model }) => ({
  Providers: { hasty: { Kind: 'OpenAICompatible', BaseUrl: model.url, Timeout: 'PT0.1S' } },
  Prices: { 'mock/main': { Input: 1000, Output: 2000 } },
  Ceilings: { Rounds: 6, Items: 50, CallsPerReply: 3 },
});

scenarios({ config }, (sw) => {
  test('parallel work never passes a limit, and BestEffort keeps the list so far', async () => {
    const run = await sw.run(flow(`{ Budget: { Calls: 3 }, OnExhausted: BestEffort, Steps: [${items(6, 5)}] }`));
    expect(run).toMatchObject({ status: 'completed', partial: true, usage: { calls: 3 } });
    expect(run.output).toEqual([{ n: '0' }, { n: '1' }, { n: '2' }, null, null, null]);
    expect(sw.http.requests).toHaveLength(3);
    expect(await sw.events(run, 'limit.exhausted', 'step.exhausted')).toMatchObject([
      { type: 'limit.exhausted', counter: 'Calls', limit: 3, spent: 3, policy: 'BestEffort' },
      { type: 'step.exhausted', step: 'Each' },
    ]);
    expectSoundLog(await sw.events(run));
  });

  test('a budget spent exactly is not exhausted', async () => {
    const run = await sw.run(flow(`{ Budget: { Calls: 2 }, OnExhausted: BestEffort, Steps: [${items(2)}] }`));
    expect(run).toMatchObject({ status: 'completed', partial: false });
  });

  test('a Scope returns its value and the flow moves on', async () => {
    const run = await sw.run(
      flow(`
Steps:
  - Scope: Limited
    Budget: { Calls: 1 }
    OnExhausted: { Return: { why: { Field: Error.Code } } }
    Steps: [{ ExecuteTool: A, Operations: [Get], Input: { n: 1 } }, { ExecuteTool: B, Operations: [Get] }]
  - { ExecuteTool: After, Operations: [Post], Input: { scope: { Field: Limited }, a: { Field: A }, b: { Exists: { Field: B } } } }`),
    );
    expect(run.output).toEqual({ scope: { why: 'budget_exhausted' }, a: { n: '1' }, b: false });
    expect(run.partial).toBe(true);
  });

  test('when several budgets refuse, the outermost policy applies', async () => {
    const run = await sw.run(
      flow(`
Budget: { Calls: 2 }
OnExhausted: { Return: outer }
Steps: [{ Scope: Inner, Budget: { Calls: 2 }, OnExhausted: { Return: inner }, Steps: [${items(3)}] }]`),
    );
    expect(run.output).toBe('outer');
  });

  test('Wait raises one Clarification for all blocked branches, and goes on where it stopped', async () => {
    let run = await sw.run(flow(`{ Budget: { Calls: 2 }, OnExhausted: Wait, Steps: [${items(7, 7)}] }`));
    expect(run.waits).toMatchObject([{ kind: 'Clarification', input: { counter: 'Calls', limit: 2, spent: 2 } }]);
    run = await sw.answer(run, {});
    expect(run).toMatchObject({ status: 'waiting', usage: { calls: 4 }, budget: { Calls: 4 } });
    run = await sw.answer(run, { Grant: 3 });
    expect(run).toMatchObject({ status: 'completed', partial: false });
    expect(sw.http.requests.map(({ query }) => query.n).sort()).toEqual(['0', '1', '2', '3', '4', '5', '6']);
  });

  test('a grant never passes an outer budget, and a decline fails the owner', async () => {
    const workflow = flow(`
Budget: { Calls: 3 }
OnExhausted: { Return: outer }
Steps: [{ Scope: Inner, Budget: { Calls: 1 }, OnExhausted: Wait, Steps: [${items(9)}] }]`);
    expect(await sw.answer(await sw.run(workflow), { Grant: 100 })).toMatchObject({
      output: 'outer',
      usage: { calls: 3 },
    });
    const declined = await sw.decline(await sw.run(workflow));
    expect(declined).toMatchObject({
      status: 'failed',
      error: { code: 'budget_exhausted' },
      steps: { Inner: { status: 'failed' } },
    });
    expect(sw.http.requests).toHaveLength(4);
  });

  test('BestEffort with no result fails; with Content it gives the last text and asks no more', async () => {
    const empty = await sw.run(
      flow(`{ Budget: { Tokens: 5 }, OnExhausted: BestEffort, Steps: [{ ModelCall: First }] }`),
    );
    expect(empty).toMatchObject({ status: 'failed', error: { code: 'budget_exhausted' } });
    sw.model.replies('A draft');
    const run = await sw.run(
      flow(
        `{ Budget: { Rounds: 1 }, OnExhausted: BestEffort, Output: Content, Steps: [{ ModelCall: Draft }, { ExecuteTool: T, Operations: [Get], Input: {} }, DeliverResults] }`,
      ),
    );
    expect(run).toMatchObject({ output: { Content: 'A draft' }, partial: true });
    expect(sw.model.requests).toHaveLength(1);
  });

  test("a callee spends its caller's budget, and its own does not apply", async () => {
    const callee = flow(
      `{ Workflow: Callee, Budget: { Calls: 1 }, OnExhausted: { Return: own }, Steps: [${items(5)}] }`,
    );
    const run = await sw.run(
      flow(
        `{ Budget: { Calls: 4 }, OnExhausted: { Return: caller }, Operations: [{ Workflow: Callee }], Steps: [{ WorkflowCall: C, Operations: [Callee] }] }`,
      ),
      { callees: [callee] },
    );
    expect(run).toMatchObject({ output: 'caller', usage: { calls: 4 } });
    expect(sw.http.requests).toHaveLength(3);
  });

  test('a call that is never sent costs nothing', async () => {
    const run = await sw.run(
      flow(`
Operations: [{ Tool: Strict, Locator: $HTTP/post, Schema: { type: object, required: [id] } }, { Tool: Fetch, Locator: 'embedded://fetchPage' }]
Steps:
  - { ExecuteTool: A, Operations: [Strict], OnExhausted: { Return: { Field: Error.Code } } }
  - { ExecuteTool: B, Operations: [Fetch], Input: { url: { Field: Trigger.url } }, OnExhausted: { Return: { Field: A } } }`),
      { input: { url: `${sw.http.url}/private` } },
    );
    expect(run).toMatchObject({ output: 'invalid_input', usage: { calls: 0 } });
    expect(sw.http.requests).toEqual([]);
  });

  test('Duration counts parallel work once, leaves waits out, and cancels idempotent calls', async () => {
    sw.http.on('/get', () => sleep(300, 'slow'));
    sw.http.on('/flaky', never);
    const waiting = await sw.run(
      flow(`
Budget: { Duration: PT2S }
OnExhausted: BestEffort
Steps: [${items(10, 10)}, { Wait: Pause, Question: Go on? }, { ExecuteTool: Hangs, Operations: [Flaky], Input: {} }]`),
    );
    expect(waiting.status).toBe('waiting');
    expect(waiting.usage.workingMs).toBeGreaterThanOrEqual(299);
    const run = await sw.answer(waiting, 'yes');
    expect(run).toMatchObject({ status: 'completed', output: 'yes', partial: true });
    expect(run.usage.workingMs).toBeGreaterThanOrEqual(2000);
    await expect.poll(() => sw.http.aborted).toBe(1);
  });

  test('a call that starts late gets only the time that those in flight have left', async () => {
    sw.http.on('/get', never);
    sw.http.on('/flaky', (_, count) => (count === 1 ? new Reply(429, {}, { 'retry-after': '1' }) : never()));
    const run = await sw.run(
      flow(
        '{ Budget: { Duration: PT2S }, OnExhausted: { Return: late }, Steps: [{ ExecuteTool: T, Operations: [Get, Flaky], Attempts: 2 }] }',
      ),
    );
    expect(run.output).toBe('late');
    expect(run.usage.workingMs).toBeLessThan(2900);
  });

  test.each([
    ['Duration', 'Duration: PT0.1S', 'mock/main'],
    ["its provider's Timeout", 'Rounds: 5', 'hasty/main'],
  ])('a request that %s cuts off has spent the tokens that it reserved', async (_, limit, model) => {
    sw.model.replies(never);
    const run = await sw.run(
      flow(`
Budget: { Tokens: 600, ${limit} }
OnExhausted: { Return: spent }
Steps: [{ ModelCall: M, Model: ${model}, Attempts: 2 }]`),
    );
    expect(run).toMatchObject({ output: 'spent', usage: { rounds: 1, tokens: 600 } });
  });

  test("a Scope's Clarification ends with the Scope", async () => {
    const callees = [
      flow('{ Workflow: Ask, Steps: [{ Wait: Q, Question: Well? }] }'),
      flow('{ Workflow: Work, Steps: [{ ExecuteTool: T, Operations: [Get] }] }'),
    ];
    const first = await sw.run(
      flow(`
Operations: [{ Workflow: Ask }, { Workflow: Work }]
Steps:
  - { Scope: S, Budget: { Calls: 2 }, OnExhausted: Wait, Steps: [{ WorkflowCall: C, Operations: [Ask, Work], OnExhausted: { Return: none } }] }
  - { Wait: Last, Question: And now? }`),
      { callees },
    );
    expect(first.waits).toHaveLength(2);
    expect((await sw.decline(first, first.waits.find(({ kind }) => kind === 'Question').id)).waits).toMatchObject([
      { step: 'Last' },
    ]);
  });

  test('a request asks for no more tokens than are left, and one that the budget cut off is exhaustion', async () => {
    sw.model.replies({ text: 'One', usage: [20, 100] }, { text: 'Tw', finish: 'length', usage: [30, 50] });
    const run = await sw.run(
      flow(
        `{ Budget: { Tokens: 200 }, OnExhausted: BestEffort, Output: Content, Steps: [{ ModelCall: A }, { ModelCall: B, Prompt: More, Attempts: 3 }] }`,
      ),
    );
    expect(run).toMatchObject({ output: { Content: 'One' }, partial: true, usage: { tokens: 200, rounds: 2 } });
    expect(sw.model.requests[0].max_tokens).toBeLessThan(200);
    expect(sw.model.requests[1].max_tokens).toBeLessThan(80);
  });

  test('requests queue while others hold the rest of a Cost, which is never passed', async () => {
    sw.model.replies(async ({ max_tokens }) => sleep(20, { text: 'x', usage: [5, Math.min(max_tokens, 100)] }));
    const run = await sw.run(
      flow(
        `{ Budget: { Cost: 0.7 }, OnExhausted: BestEffort, Steps: [{ ForEach: E, Items: [1, 2, 3, 4, 5, 6], Concurrency: 6, Steps: [{ ModelCall: M, MaxTokens: 100 }] }] }`,
      ),
    );
    expect(run.partial).toBe(true);
    expect(run.usage.cost).toBeGreaterThan(0.6);
    expect(run.usage.cost).toBeLessThanOrEqual(0.7);
    expect(sw.model.peak).toBeLessThanOrEqual(3);
  });

  test('a model with no price is refused under a Cost', async () => {
    const workflow = flow(`{ Budget: { Cost: 1 }, OnExhausted: BestEffort, Steps: [{ ModelCall: M }] }`);
    await expect(sw.run(workflow, { model: ['mock/other'] })).rejects.toThrow('needs a price for mock/other');
  });

  test('after the last probe, memory answers that it is closed', async () => {
    const run = await sw.run(
      flow(`
Budget: { MemoryProbes: 2 }
OnExhausted: { Return: unused }
Operations: [{ Tool: Read, Locator: 'embedded://readMemory' }]
Steps: [{ ForEach: E, Items: [a, b, c, d], Concurrency: 4, Operations: [Read], Input: { query: { Field: Item } } }]`),
    );
    expect(run.output.map(({ Closed }) => Closed)).toEqual([false, false, true, true]);
    expect(run).toMatchObject({ partial: false, usage: { memoryProbes: 2, calls: 2 } });
    expect(await sw.events(run, 'limit.exhausted')).toMatchObject([{ counter: 'MemoryProbes', policy: null }]);
  });

  test('the Rounds ceiling bounds each region', async () => {
    const chat = (rounds) => `{ Repeat: Chat, Rounds: ${rounds}, Steps: [{ ModelCall: M, Prompt: Again }] }`;
    const run = await sw.run(flow(`{ Steps: [${chat(9)}] }`));
    expect(run).toMatchObject({ status: 'failed', error: { code: 'ceiling_reached' }, usage: { rounds: 6 } });
    const split = await sw.run(flow(`{ Steps: [{ ForEach: E, Items: [1, 2], Concurrency: 2, Steps: [${chat(4)}] }] }`));
    expect(split).toMatchObject({ status: 'completed', usage: { rounds: 8 } });
  });

  test("at another ceiling the workflow's policy applies, or the turn fails", async () => {
    const input = [...Array(51).keys()];
    const steps = 'Steps: [{ ForEach: E, Operations: [Get], Input: {} }]';
    expect((await sw.run(flow(`{ ${steps} }`), { input })).error.message).toContain('Items ceiling of 50');
    const covered = flow(`{ Budget: { Calls: 99 }, OnExhausted: { Return: too many }, ${steps} }`);
    expect((await sw.run(covered, { input })).output).toBe('too many');
    sw.model.replies({ calls: Array(4).fill(['Get']) });
    const run = await sw.run(flow('{ Steps: [{ ModelCall: M, Operations: [Get] }, ExecuteModelToolCall] }'));
    expect(run.error.message).toContain('CallsPerReply ceiling of 3');
    expect(sw.http.requests).toEqual([]);
  });
});
