import { expect, test } from 'vitest';
import { gate } from '../service/processes.ts';
import { never, Reply } from '../support/stepwell.ts';
import { expectSoundLog, flow, scenarios } from './scenarios.ts';
import { temporalOf } from './temporal.ts';

const askEach = '{ ForEach: E, Items: [a, b, c], Concurrency: 3, Steps: [{ Wait: W, Question: "About {{ Item }}?" }] }';

scenarios({}, (sw) => {
  test('the first valid answer wins, and the others are refused with the reason', async () => {
    const run = await sw.run(
      flow('{ Steps: [{ Wait: W, Question: How many?, Schema: { type: integer }, Input: { of: pears } }] }'),
    );
    expect(run.waits).toMatchObject([{ kind: 'Question', step: 'W', question: 'How many?', input: { of: 'pears' } }]);
    const handle = sw.client.runs.get(run.id);
    const { id } = run.waits[0];
    await expect(handle.answer('many')).rejects.toThrow('must be integer');
    await expect(handle.answer(1, 'wait_other')).rejects.toMatchObject({ code: 'not_found' });
    await expect(handle.send()).rejects.toMatchObject({ code: 'run_busy' });
    const results = await Promise.allSettled([1, 2, 3].map((value) => handle.answer(value, id)));
    expect(results.map(({ reason }) => reason?.code).sort()).toEqual([
      'already_answered',
      'already_answered',
      undefined,
    ]);
    expect((await handle.result()).output).toBe(results.findIndex(({ status }) => status === 'fulfilled') + 1);
  });

  test('several waits are open at once, and each takes its own answer', async () => {
    let run = await sw.run(flow(`{ Steps: [${askEach}] }`));
    expect(run.waits.map(({ question }) => question)).toEqual(['About a?', 'About b?', 'About c?']);
    await expect(sw.answer(run, 1)).rejects.toThrow('Several waits are open');
    for (const wait of run.waits.toReversed()) run = await sw.answer(run, wait.question, wait.id);
    expect(run.output).toEqual(['About a?', 'About b?', 'About c?']);
  });

  test("a decline fails the step, and withdraws its siblings' waits", async () => {
    const waiting = await sw.run(flow(`{ Steps: [${askEach}] }`));
    const run = await sw.decline(waiting, waiting.waits[1].id);
    expect(run).toMatchObject({ status: 'failed', waits: [], error: { code: 'declined', step: 'W' } });
    expectSoundLog(await sw.events(run));
  });

  test("a wait outlasts a sibling's failed attempt", async () => {
    sw.http.on('/flaky', (_, count) => (count === 1 ? new Reply(503) : 'fine'));
    const run = await sw.run(
      flow(`
Steps:
  - ForEach: E
    Items: [true, false]
    Concurrency: 2
    Steps: [{ Wait: W, Question: Well?, When: { Field: Item } }, { ExecuteTool: T, Operations: [Flaky], Input: {} }]`),
    );
    expect(await sw.events(run, 'wait.raised', 'turn.attempt_failed')).toHaveLength(2);
    expect((await sw.answer(run, 'yes')).output).toEqual(['fine', 'fine']);
  });

  test('a wait is seen and answered while a call holds up a continue-as-new, and each event is logged once', async () => {
    const held = gate();
    sw.http.on('/get', ({ query }) => (query.n === 'slow' ? held.opened : query.n));
    const handle = await sw.begin(
      flow(`
Steps:
  - ForEach: E
    Items: [slow, quick]
    Concurrency: 2
    Steps:
      - { ExecuteTool: T, Operations: [Get], Input: { n: { Field: Item } } }
      - { Wait: W, Question: Well?, When: { Equals: [{ Field: Item }, quick] } }`),
    );
    await expect.poll(async () => (await handle.read()).waits, { timeout: 20_000 }).toHaveLength(1);
    await handle.answer('yes');
    held.open('late');
    expect((await handle.result()).output).toEqual(['late', 'yes']);

    const events = await sw.events(handle);
    const logOf = (item) =>
      events.filter(({ address }) => address?.startsWith(`E[${item}]`)).map(({ step, type }) => `${step} ${type}`);
    const call = ['T step.started', 'T call.completed', 'T step.completed'];
    expect(logOf(0)).toEqual([...call, 'W step.skipped']);
    expect(logOf(1)).toEqual([...call, 'W step.started', 'W wait.raised', 'W wait.answered', 'W step.completed']);
    expectSoundLog(events);
  });

  test('a timeout exhausts the wait', async () => {
    const handle = await sw.begin(
      flow('{ Steps: [{ Wait: W, Question: Well?, Timeout: PT0.2S, OnExhausted: { Return: nobody } }] }'),
    );
    await expect.poll(async () => (await handle.read()).output, { timeout: 20_000 }).toBe('nobody');
    await expect(handle.answer('late')).rejects.toMatchObject({ code: 'already_answered' });
  });

  test('a raw signal is judged like any answer', async () => {
    const run = await sw.run(flow('{ Steps: [{ Wait: W, Question: How many?, Schema: { type: integer } }] }'));
    const wait = run.waits[0].id;
    const execution = (await temporalOf(sw)).workflow.getHandle(run.id);
    for (const answer of ['noise', { value: 1 }, { wait, value: 'many' }, { wait, value: 7 }])
      await execution.signal('answer', answer);
    expect(await execution.result()).toBe(7);
    expect((await sw.events(run, 'wait.refused')).map(({ reason }) => reason)).toEqual([
      expect.stringContaining('must name its wait'),
      expect.stringContaining('must name its wait'),
      expect.stringContaining('must be integer'),
    ]);
  });

  test('an approval shows the bound input, which the model neither sees nor sets', async () => {
    sw.model.replies(
      {
        calls: [
          ['Pay', { amount: 5 }],
          ['Pay', { amount: 500, user: 'forged' }],
          ['Pay', { amount: 900 }],
        ],
      },
      'Done',
    );
    let run = await sw.run(
      flow(`
Output: Content
Operations:
  - Tool: Pay
    Locator: $HTTP/pay
    Schema: { type: object, required: [amount, user], properties: { amount: { type: number }, user: { type: string } } }
    Bind: { user: { Field: Trigger.user } }
    Approval: { GreaterThan: [{ Field: Feed.amount }, 100] }
Steps: [{ ModelCall: M, Operations: [Pay] }, { ExecuteModelToolCall: X }, DeliverResults]`),
      { input: { user: 'u1' } },
    );
    expect(JSON.stringify(sw.model.requests[0].tools)).not.toContain('user');
    expect(run.waits).toMatchObject([
      { kind: 'Approval', input: { amount: 500, user: 'u1' } },
      { input: { amount: 900 } },
    ]);
    run = await sw.decline(await sw.answer(run, {}, run.waits[0].id));
    expect(sw.http.requests.map(({ body }) => body)).toEqual([
      { amount: 5, user: 'u1' },
      { amount: 500, user: 'u1' },
    ]);
    expect(run).toMatchObject({ status: 'completed', usage: { calls: 2 } });
    expect(sw.model.requests[1].last).toContain('declined');
  });

  test('a model asks its own question', async () => {
    sw.model.replies({ calls: [['AskUser', { Question: 'Which city?' }]] }, 'Done');
    const run = await sw.run(
      flow(
        '{ Output: Content, Operations: [{ Wait: AskUser }], Steps: [{ ModelCall: M, Operations: [AskUser] }, ExecuteModelToolCall, DeliverResults] }',
      ),
    );
    expect(run.waits).toMatchObject([{ question: 'Which city?' }]);
    await sw.answer(run, 'Lund');
    expect(sw.model.requests[1].last).toContain('Lund');
  });

  test('a cancelled wait takes no answer, and the next turn tells the model which calls were made', async () => {
    sw.model.replies({ calls: [['Post'], ['Careful']] }, 'Done');
    const { id, waits } = await sw.run(
      flow(`
Output: Content
Operations: [{ Tool: Careful, Locator: $HTTP/post, Approval: true }]
Steps: [{ ModelCall: M, Operations: [Post, Careful] }, ExecuteModelToolCall, DeliverResults]`),
    );
    const handle = sw.client.runs.get(id);
    await handle.cancel();
    await expect(handle.answer({}, waits[0].id)).rejects.toMatchObject({ code: 'already_answered' });
    expect((await handle.result()).status).toBe('cancelled');
    await handle.send({ input: 'Well?' });
    await handle.result();
    expect(sw.model.requests[1].messages.filter(({ role }) => role === 'tool')).toMatchObject([
      { content: expect.stringContaining('was made') },
      { content: expect.stringContaining('cancelled') },
    ]);
  });

  test('a cancel closes the calls in flight and the waits', async () => {
    sw.http.on('/post', never);
    const handle = await sw.begin(
      flow(
        `{ Steps: [{ ForEach: E, Items: [true, false], Concurrency: 2, Steps: [{ Wait: W, Question: Well?, When: { Field: Item } }, { ExecuteTool: T, Operations: [Post], Input: {} }] }] }`,
      ),
    );
    await expect.poll(() => sw.http.requests.length, { timeout: 20_000 }).toBe(1);
    await handle.cancel();
    const run = await handle.result();
    expect(run).toMatchObject({ status: 'cancelled', waits: [] });
    await expect.poll(() => sw.http.aborted, { timeout: 20_000 }).toBe(1);
    expectSoundLog(await sw.events(run));
  });
});
