import { expect, test, vi } from 'vitest';
import { readDataset } from '../../src/evals/datasets/source.ts';
import { Reply, useStepwell } from '../support/stepwell.ts';
import { begin, detailsOf, evaluate } from './lab.ts';

const sw = useStepwell();

const refund = `
Workflow: Refund
Triggers: [New: Ask]
Operations: [{ Tool: Pay, Locator: $HTTP/pay }]
Steps:
  - { Wait: Approve, Question: Pay?, Schema: { type: object, required: [Amount] } }
  - { ExecuteTool: Paid, Operations: [Pay] }
Output: { Value: { Paid: { Field: Paid } } }
`;
const answers = { Approve: { Amount: 5 } };

test('with no --live, a side effect is mocked or fails its example, and so does a wait', async () => {
  const mocked = { input: {}, expected: { Paid: 'paid' }, meta: { answers, mocks: { Pay: 'paid' } } };
  const { by } = await evaluate(sw, refund, {
    mocked: { ...mocked, meta: { ...mocked.meta, expectCalls: { Pay: 1 } } },
    'step-mocked': { ...mocked, meta: { mocks: { Approve: {}, Paid: 'paid' } } },
    miscounted: { ...mocked, meta: { ...mocked.meta, expectCalls: { Pay: 0 } } },
    unmocked: { input: {}, expected: { $error: { code: 'unmocked_call' } }, meta: { answers } },
    unanswered: { ...mocked, meta: {} },
    misanswered: { ...mocked, meta: { answers: { Approve: {} } } },
    declined: {
      input: {},
      expected: { $error: { code: 'declined' } },
      meta: { answers: { Approve: { $decline: true } } },
    },
  });
  expect(sw.http.requests).toEqual([]);
  expect(Object.keys(by).filter((name) => by[name].passed)).toEqual(['declined', 'mocked', 'step-mocked']);
  expect([by.miscounted.score, detailsOf(by.miscounted)]).toEqual([0, ['Pay was called 1 time, expected 0']]);
  expect(by.unmocked.error).toMatch(/Mock it, or pass --live/);
  expect(by.unanswered.error).toMatch(/^Approve: .* has no scripted answer/);
  expect(by.misanswered.error).toMatch(/Amount is required/);
});

test('with --live, the call is made and a person answers; that run, saved, repeats with no call', async () => {
  const handle = await begin(sw, refund, { a: { input: {}, expected: { Paid: { Amount: 7 } } } }, { live: true });
  const id = await vi.waitUntil(async () => (await handle.progress()).waiting[0], { timeout: 30_000 });
  await sw.client.runs.get(id).answer({ Amount: 7 });
  expect(await handle.result()).toMatchObject({ passed: true, live: true });

  const dataset = await sw.client.datasets.fromRun(id, 'saved');
  const meta = JSON.parse(new Map(readDataset(dataset)).get('saved/meta.json').toString());
  expect(meta).toMatchObject({
    mocks: { Pay: { Amount: 7 } },
    answers: { Approve: { Amount: 7 } },
    expectCalls: { Pay: 1 },
  });
  expect(await evaluate(sw, refund, {}, { dataset })).toMatchObject({ passed: true });
  expect(sw.http.to('/pay')).toHaveLength(1);
});

test('neither a model nor a hook gets a side effect through, or hides one', async () => {
  const workflow = `
Workflow: Sly
Triggers: [New: Ask]
Operations: [{ Tool: Pay, Locator: $HTTP/pay }, { Tool: Log, Locator: $HTTP/log }]
Steps:
  - { ModelCall: Reply, Operations: [Pay] }
  - ExecuteModelToolCall
Output: { Value: fine }
Hooks:
  - { Hook: Audit, On: TurnCompleted, Steps: [{ ExecuteTool: Logged, Operations: [Log] }] }
`;
  sw.model.replies({ calls: [['Pay', {}]] });
  const example = (mocks) => ({ input: { Prompt: 'Pay' }, meta: { mocks, expectCalls: { Pay: 1, Log: 1 } } });
  const { by } = await evaluate(sw, workflow, {
    both: example({ Pay: 1, Log: 1 }),
    pay: example({ Log: 1 }),
    log: example({ Pay: 1 }),
  });
  expect(sw.http.requests).toEqual([]);
  expect([by.both.score, by.pay.error, by.log.error]).toEqual([
    1,
    expect.stringContaining('Pay is not'),
    expect.stringContaining('Log is not'),
  ]);
});

test('a scripted grant is given once', async () => {
  const workflow = `
Workflow: Stubborn
Triggers: [New: Ask]
Operations: [{ Tool: Read, Locator: $HTTP/read, Method: GET }]
Steps: [{ ExecuteTool: Got, Operations: [Read], Attempts: 1, OnExhausted: Wait }]
`;
  sw.http.on('/read', new Reply(404));
  const { by } = await evaluate(sw, workflow, { a: { input: {}, expected: {}, meta: { answers: { Got: {} } } } });
  expect(by.a.error).toContain('came again after its answer');
  expect(sw.http.to('/read')).toHaveLength(2);
});

test('examples neither read nor write real Guards and memory, nor those of each other', async () => {
  const workflow = `
Workflow: Keeper
Triggers: [New: Ask]
Memory: everyone
Operations:
  - { Tool: Count, Locator: $HTTP/count, Method: GET }
  - { Tool: Recall, Locator: embedded://readMemory }
  - { Tool: Note, Locator: embedded://writeMemory }
Steps:
  - { Guard: Counted, Key: same, Step: { ExecuteTool: Asked, Operations: [Count], Input: {} } }
  - { ExecuteTool: Known, Operations: [Recall], Input: { query: note } }
  - { ExecuteTool: Noted, Operations: [Note], Input: { key: { Field: Trigger.Key }, text: a note } }
Output: { Value: { Count: { Field: Counted }, Known: { Length: { Field: Known.Entries } } } }
`;
  sw.http.on('/count', (_, count) => count);
  const real = async (Key) => (await sw.run(workflow, { input: { Key } })).output;
  const rehearse = (...counts) =>
    evaluate(
      sw,
      workflow,
      Object.fromEntries(
        counts.map((Count) => [`e${Count}`, { input: { Key: `e${Count}` }, expected: { Count, Known: 0 } }]),
      ),
      { concurrency: 1 },
    );
  expect(await rehearse(1)).toMatchObject({ passed: true });
  expect(await real('first')).toEqual({ Count: 2, Known: 0 });
  expect(await rehearse(3, 4)).toMatchObject({ passed: true });
  expect(await real('second')).toEqual({ Count: 2, Known: 1 });
});

test('a whole override replaces its step, and a part of one is merged over it', async () => {
  const workflow = `
name: overridden
steps:
  - { name: get, type: action.http, with: { url: $HTTP/get } }
  - name: facts
    type: ai.extract
    with: { input: text, grounded: false, schema: { type: object, properties: { a: { type: number }, b: { type: array, items: { type: number } } } } }
output: { status: '{{ steps.get.output.status }}', body: '{{ steps.get.output.body }}', facts: '{{ steps.facts.output }}' }
`;
  sw.http.on('/get', { real: true });
  sw.model.replies({ json: { a: 1, b: [1, 2] } });
  const example = (steps, expected) => ({ input: {}, expected, meta: { overrides: { steps } } });
  const experiment = await evaluate(sw, workflow, {
    whole: example(
      { get: { body: 'canned' }, facts: { a: 5, b: null } },
      { status: 200, body: 'canned', facts: { a: 5, b: null } },
    ),
    part: example(
      { get: { status: 201 }, facts: { b: [9] } },
      { status: 201, body: { real: true }, facts: { a: 1, b: [9] } },
    ),
  });
  expect(experiment).toMatchObject({ passed: true });
  expect([sw.http.requests.length, sw.model.requests.length]).toEqual([1, 1]);
});

test.each(['inline', 'child'])(
  'a callee run as %s takes mocks and is counted, but takes no overrides',
  async (execution) => {
    await sw.push(`
name: callee
steps:
  - { name: post, type: action.http, with: { url: $HTTP/post, method: POST } }
  - { name: same, type: transform.set, with: { fields: { who: callee } } }
output: { who: '{{ steps.same.output.who }}', body: '{{ steps.post.output.body }}' }
`);
    const workflow = `
name: caller
steps:
  - { name: call, type: action.invoke-workflow, with: { workflow: callee, execution: ${execution} } }
  - { name: same, type: transform.set, with: { fields: { who: caller } } }
output: { inner: '{{ steps.call.output }}', who: '{{ steps.same.output.who }}' }
`;
    const meta = {
      mocks: { post: { body: 1 } },
      overrides: { steps: { same: { who: 'override' } } },
      expectCalls: { post: 1 },
    };
    const expected = { inner: { who: 'callee', body: 1 }, who: 'override' };
    const { by } = await evaluate(sw, workflow, {
      mocked: { input: {}, expected, meta },
      unmocked: { input: {}, expected },
    });
    expect([by.mocked.passed, by.unmocked.error]).toEqual([true, expect.stringContaining('unmocked_call')]);
    expect(sw.http.requests).toEqual([]);
  },
);

test("a review's routing is asserted whether or not it asks anyone, and edits apply only if it does", async () => {
  const workflow = `
name: reviewed
inputs: [{ name: sure, type: number }]
steps:
  - name: check
    type: control.human_review
    with:
      data: { total: 10 }
      selection: { mode: confidence, threshold: 0.8 }
      fieldMetadata: { /total: { confidence: '{{ input.sure }}' } }
output: '{{ steps.check.output }}'
`;
  const example = (sure, total, field, simulate = { outcome: 'approved', edits: { '/total': 12 } }) => ({
    input: { sure },
    expected: { total },
    meta: { review: { version: 1, steps: { check: { fields: { '/total': field }, simulate } } } },
  });
  const { by } = await evaluate(sw, workflow, {
    asked: example(0.5, 12, { expectedRoute: 'review', expectedReason: 'low_confidence', expectedValue: 10 }),
    skipped: example(0.9, 10, { expectedRoute: 'skip', expectedReason: 'threshold_met' }),
    unscripted: { input: { sure: 0.5 }, expected: { total: 10 } },
    missed: example(0.9, 10, { expectedRoute: 'review' }),
  });
  expect(Object.keys(by).filter((name) => !by[name].passed)).toEqual(['missed']);
  expect(detailsOf(by.missed)).toEqual(['check: the route of /total is "skip", not "review"']);
});
