import { expect, test } from 'vitest';
import { Reply } from '../support/stepwell.ts';
import { flow, scenarios } from './scenarios.ts';

const memoryTools = `[{ Tool: Write, Locator: 'embedded://writeMemory' }, { Tool: Read, Locator: 'embedded://readMemory' }, { Tool: Forget, Locator: 'embedded://forgetMemory' }]`;
const poll = (read) => expect.poll(read, { timeout: 20_000 });

scenarios({ config: { Ceilings: { HookAttempts: 2 } } }, (sw) => {
  test('a later turn keeps the conversation and the versions, and starts its names and budget afresh', async () => {
    const callee = (value) => flow(`{ Workflow: Callee, Output: { Value: ${value} }, Steps: [] }`);
    sw.model.replies('First reply', 'Second reply');
    const handle = await sw.begin(
      flow(`
Budget: { Rounds: 1 }
OnExhausted: BestEffort
Operations: [{ Workflow: Callee }]
Output: { Value: { run: { Field: Run }, callee: { Field: C }, said: { Field: M.Content } } }
Steps: [{ WorkflowCall: C, Operations: [Callee] }, { ModelCall: M }]`),
      { input: { Prompt: 'Hello', Mood: 'calm' }, callees: [callee('old')] },
    );
    const first = await handle.result();
    await sw.push(callee('new'));
    await handle.send({ input: 'And then?' });
    const second = await handle.result();
    expect(second).toMatchObject({ turn: 2, input: 'And then?', partial: false, usage: { rounds: 1 } });
    expect(second.output).toEqual({
      run: { Id: handle.id, Turn: 2, Opening: { Prompt: 'Hello', Mood: 'calm' }, Previous: first.output },
      callee: 'old',
      said: 'Second reply',
    });
    expect(sw.model.requests[1].all).toBe('Hello\n\n{"Mood":"calm"}\nFirst reply\nAnd then?');
  });

  test('each pass of a ForEach has its own copy of the conversation, and no call is left unanswered', async () => {
    sw.model.replies({ calls: [['Get']] }, 'Text');
    await sw.run(
      flow(
        `{ Output: Content, Steps: [{ ModelCall: M, Operations: [Get] }, { ForEach: E, Items: [pear, plum], Steps: [{ ModelCall: N, Prompt: "{{ Item }}" }] }] }`,
      ),
    );
    const [, , second, closing] = sw.model.requests;
    expect([second.all.includes('pear'), second.all.includes('plum'), closing.all.includes('plum')]).toEqual([
      false,
      true,
      false,
    ]);
    expect(closing.messages.at(-1).role).toBe('tool');
    expect(sw.http.requests).toEqual([]);
  });

  test('live readers get the text as it streams, and a retried reply has a higher attempt', async () => {
    async function* slowly(...pieces) {
      for (const piece of pieces) yield await new Promise((resolve) => setTimeout(resolve, 150, piece));
    }
    sw.model.replies({ pieces: slowly('Fal', 'se'), finish: 'length' }, { pieces: slowly('Hel', 'lo') });
    const handle = await sw.begin(flow('{ Output: Content, Steps: [{ ModelCall: M, Attempts: 2 }] }'));
    const seen = [];
    for await (const event of handle.events({ follow: true, deltas: true })) seen.push(event);
    const deltas = seen.filter(({ type }) => type === 'model.delta');
    const last = Math.max(...deltas.map(({ attempt }) => attempt));
    expect(deltas[0].attempt).toBeLessThan(last);
    expect(
      deltas
        .filter(({ attempt }) => attempt === last)
        .map(({ text }) => text)
        .join(''),
    ).toBe('Hello');
    expect(seen.slice(-3).map(({ type }) => type)).toEqual(['model.replied', 'step.completed', 'turn.ended']);
  });

  test('a Guard serves an earlier run at no charge, and its reply joins the conversation', async () => {
    const guarded = (instructions) =>
      flow(
        `{ Output: Content, Steps: [{ Guard: G, Key: { Field: Trigger.key }, Step: { ModelCall: M, Instructions: ${instructions} } }] }`,
      );
    sw.model.replies((_, count) => `Reply ${count}`);
    await sw.run(guarded('One'), { input: { key: 1 } });
    const hit = await sw.run(guarded('One'), { input: { key: 1 } });
    expect(hit).toMatchObject({ output: { Content: 'Reply 1' }, usage: { rounds: 0 } });
    expect(await sw.events(hit, 'guard.hit')).toMatchObject([{ step: 'G', key: 1 }]);
    expect((await sw.run(guarded('One'), { input: { key: 2 } })).output.Content).toBe('Reply 2');
    expect((await sw.run(guarded('Two'), { input: { key: 1 } })).output.Content).toBe('Reply 3');
    expect((await sw.run(guarded('One'), { input: { key: 1 }, model: ['mock/other'] })).output.Content).toBe('Reply 4');
  });

  test("a Guard keeps neither a policy's result, an ephemeral run's, another person's nor an expired one", async () => {
    const guarded = (name, more = '', ttl = 'PT1H') =>
      flow(
        `{ Workflow: ${name}, ${more} Steps: [{ Guard: G, Key: k, Ttl: ${ttl}, Step: { ExecuteTool: T, Operations: [Flaky], Input: {}, OnExhausted: { Return: none } } }] }`,
      );
    const twice = async (workflow, inputs = [{}, {}]) => [
      (await sw.run(workflow, { input: inputs[0] })).output,
      (await sw.run(workflow, { input: inputs[1] })).output,
    ];
    sw.http.on('/flaky', (_, count) => (count === 1 ? new Reply(400) : count));
    expect(await twice(guarded('Policy'))).toEqual(['none', 2]);
    expect(await twice(guarded('Brief', 'Ephemeral: true,'))).toEqual([3, 4]);
    expect(
      await twice(guarded('Personal', 'Memory: { Field: Trigger.user },'), [{ user: 'a' }, { user: 'b' }]),
    ).toEqual([5, 6]);
    expect(await twice(guarded('Stale', '', 'PT0.001S'))).toEqual([7, 8]);
  });

  test('memory is ranked, and shared only by runs that name the same owner', async () => {
    const using = (steps) =>
      flow(`{ Memory: { Coalesce: [{ Field: Trigger.user }, null] }, Operations: ${memoryTools}, Steps: [${steps}] }`);
    const notes = [
      { key: 'pet', text: 'Has a cat' },
      { key: 'food', text: 'Is allergic to peanuts and to cats' },
      { key: 'old', text: 'Allergic to nothing' },
    ];
    const write = using(
      `{ ForEach: E, Items: ${JSON.stringify(notes)}, Operations: [Write] }, { ExecuteTool: F, Operations: [Forget], Input: { key: old } }`,
    );
    const read = async (input) => {
      const run = await sw.run(using('{ ExecuteTool: R, Operations: [Read], Input: { query: "ALLERGIC cat-s?" } }'), {
        input,
      });
      return run.output.Entries.map(({ key }) => key);
    };
    await sw.run(write, { input: { user: 'a' } });
    await sw.run(write, { input: {} });
    expect([await read({ user: 'a' }), await read({ user: 'b' }), await read({})]).toEqual([['food', 'pet'], [], []]);
  });

  test('hooks run beside the turn, resume at their failed call, and never fail it', async () => {
    sw.model.replies(({ last }) => (last === 'Title?' ? 'A title' : 'The answer'));
    sw.http.on('/flaky', new Reply(503));
    const handle = await sw.begin(
      flow(`
Output: Content
Steps: [{ Wait: W, Question: Ready? }]
Hooks:
  - { Hook: Title, Steps: [{ ModelCall: T, Prompt: Title? }] }
  - { Hook: Notify, On: WaitRaised, Steps: [{ ExecuteTool: N, Operations: [Post], Input: { wait: { Field: Feed.wait.id } } }] }
  - { Hook: Broken, Steps: [{ ExecuteTool: A, Operations: [Get], Input: {} }, { ExecuteTool: B, Operations: [Flaky] }] }
  - { Hook: Later, When: { GreaterThan: [{ Field: Run.Turn }, 1] }, Steps: [{ ExecuteTool: L, Operations: [Post] }] }
  - { Hook: Sorry, On: TurnFailed, Steps: [{ ExecuteTool: S, Operations: [Post] }] }`),
    );
    const waiting = await handle.result();
    await poll(() => sw.http.to('/post').map(({ body }) => body)).toEqual([{ wait: waiting.waits[0].id }]);
    expect(await sw.answer(waiting, true)).toMatchObject({ status: 'completed', usage: { rounds: 1, calls: 0 } });
    await sw.worker.drained();
    const run = await handle.read();
    expect(run).toMatchObject({ status: 'completed', usage: { rounds: 1 }, hooks: { Title: { Content: 'A title' } } });
    expect(Object.keys(run.hooks).sort()).toEqual(['Notify', 'Title']);
    expect(sw.model.requests[1].all).toContain('The answer');
    expect(await sw.events(run, 'hook.failed')).toMatchObject([{ hook: 'Broken' }]);
    expect(['/get', '/flaky', '/post'].map((path) => sw.http.to(path).length)).toEqual([1, 2, 1]);
  });

  test('an upload is a file to every operation and callee of the run', async () => {
    const trigger =
      '[{ New: Start, Schema: { type: object, required: [Doc], properties: { Doc: { format: file } } } }]';
    const callee = flow(`
Workflow: Reader
Triggers: ${trigger}
Operations: [{ Tool: Sheet, Locator: 'embedded://transform.xlsx-to-json' }]
Steps: [{ ExecuteTool: S, Operations: [Sheet], Input: { input: { Field: Trigger.Doc } } }]`);
    const workflow = flow(
      `{ Triggers: ${trigger}, Operations: [{ Workflow: Reader }], Steps: [{ WorkflowCall: R, Operations: [Reader] }] }`,
    );
    const files = { Doc: { filename: 'stock.csv', bytes: Buffer.from('fruit,origin\npear,Lund\n') } };
    const run = await sw.run(workflow, { files, callees: [callee] });
    expect(run.input).toEqual({ Doc: { fileId: expect.stringMatching(/^file_/), filename: 'stock.csv' } });
    expect(run.output.rows).toEqual([{ fruit: 'pear', origin: 'Lund' }]);
    const other = await sw.run(workflow, { input: run.input });
    expect(other.error).toMatchObject({ code: 'file_not_found' });
  });
});
