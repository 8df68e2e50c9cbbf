import fc from 'fast-check';
import { afterAll, describe, expect, test } from 'vitest';
import { check } from '../../src/language/index.ts';
import { temporalOf } from '../engine/temporal.ts';
import { noPostgres, startPostgres } from '../support/postgres.ts';
import { useStepwell } from '../support/stepwell.ts';

const oddNames = [
  '__proto__',
  'constructor',
  'toString',
  'length',
  'size',
  'then',
  'Größe',
  '名前',
  'a-b',
  'x'.repeat(64),
];
const oddTexts = [...oddNames, 'a\0b', '\u0001cafe', '', ' ', '\ud83d', '{{ Feed }}', '"\\\n', 'a/b:c[0]', '%s?$1'];
const name = fc.constantFrom(...oddNames, 'Plain', 'other', 'a\0b');
const text = fc.constantFrom(...oddTexts);
const { value } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 2 },
    fc.oneof(text, fc.constantFrom(null, true, 0, -1.5, 1e300)),
    fc.array(tie('value'), { maxLength: 3 }),
    fc.array(fc.tuple(text, tie('value')), { maxLength: 3 }).map(Object.fromEntries),
  ),
}));

const field = fc
  .constantFrom('Feed', 'Trigger.v', 'Trigger.list', 'Trigger.list[*]', 'Trigger.v.constructor')
  .map((Field) => ({ Field }));
const expression = fc.oneof(
  field,
  value.map((Literal) => ({ Literal })),
  fc
    .tuple(fc.constantFrom('Coalesce', 'Concat', 'Merge', 'Equals', 'Contains'), field, field)
    .map(([op, ...both]) => ({ [op]: both })),
);
const conversationStep = (step, key, given, tool) => ({
  tool: { ExecuteTool: step, Operations: [tool], Input: { [key]: given } },
  each: { ForEach: step, Items: { Field: 'Trigger.list' }, Concurrency: 2, Operations: [tool] },
  guard: { Guard: step, Key: given, Step: { ExecuteTool: null, Operations: [tool], From: given } },
  branch: {
    Branch: step,
    Cases: [{ Case: key, When: { Exists: given }, Steps: [{ DeliverResults: null, From: given }] }],
  },
  model: { ModelCall: step, Prompt: given, Operations: [tool] },
  chosen: { ExecuteModelToolCall: step },
  wait: { Wait: step, Question: given },
});
const conversation = fc
  .tuple(
    name,
    fc.uniqueArray(fc.tuple(name, fc.nat(6), text, expression), {
      minLength: 1,
      maxLength: 4,
      selector: ([step]) => step,
    }),
    expression,
  )
  .map(([tool, steps, Value]) => ({
    Workflow: 'Odd',
    Triggers: ['New'],
    Operations: [{ Tool: tool, Locator: 'https://tools.example/echo', Idempotent: true }],
    Steps: steps.map(([step, kind, key, given]) => Object.values(conversationStep(step, key, given, tool))[kind]),
    Output: { Value },
  }));

const template = fc
  .tuple(
    fc.constantFrom('input.v', 'input.list', 'input', 'input.v.__proto__', 'input[input.v]'),
    fc.constantFrom(
      '',
      '| json',
      '| map: "constructor"',
      '| group_by: "size"',
      '| sort',
      '| url_encode',
      '| date: "%Y"',
      '| plus: 1',
    ),
  )
  .map(([path, filter]) => `{{ ${path} ${filter} }}`);
const pipelineStep = (key, given) => [
  { type: 'transform.set', with: { fields: { [key]: given } } },
  { type: 'transform.combine', with: { sources: [given, '{{ input }}'], target: key, mode: 'deep' } },
  { type: 'transform.merge', with: { input: { [key]: given }, outputKey: key } },
  {
    type: 'control.foreach',
    items: '{{ input.list }}',
    as: key,
    steps: [{ name: 'valueOf', type: 'transform.set', with: { fields: { given } } }],
  },
  { type: 'control.human_review', with: { data: { [key]: given }, selection: { mode: 'all' } } },
  { type: 'action.http', with: { url: 'https://tools.example/echo', method: 'POST', body: { [key]: given } } },
];
const pipeline = fc
  .uniqueArray(fc.tuple(name, fc.nat(5), text, template), { minLength: 1, maxLength: 4, selector: ([step]) => step })
  .map((steps) => ({
    name: 'odd',
    steps: steps.map(([step, kind, key, given]) => ({ name: step, ...pipelineStep(key, given)[kind] })),
    output: Object.fromEntries(steps.map(([step]) => [step, `{{ steps[${JSON.stringify(step)}].output }}`])),
  }));

const stores = [
  { store: 'SQLite', seed: 1 },
  { store: 'Postgres', seed: 2 },
];

describe.each(stores.filter(({ store }) => store === 'SQLite' || !noPostgres))('on $store', ({ store, seed }) => {
  const servers = [];
  afterAll(() => servers[0]?.close());
  const sw = useStepwell({
    async config() {
      if (store === 'Postgres') servers.push(await startPostgres());
      return { Database: await servers[0]?.newDatabase(), Ceilings: { FailedAttempts: 1 } };
    },
  });

  test.each([
    ['conversation workflow', conversation],
    ['pipeline', pipeline],
  ])('a %s that passes the checker ends with no internal error and no failed task', async (_, workflows) => {
    const passing = workflows
      .map((workflow) => JSON.stringify(workflow))
      .filter((source) => check(source).plan !== undefined);
    const input = fc.record({ v: value, list: fc.array(value, { maxLength: 3 }) });
    const cases = fc.sample(fc.tuple(passing, input, value), { seed, numRuns: Number(process.env.ODD_RUNS ?? 8) });
    sw.model.replies(({ offered, last }) => ({ text: last, calls: offered.map((tool) => [tool, { last }]) }));
    const temporal = await temporalOf(sw);
    const ends = cases.map(async ([source, given, answer]) => {
      let run = await sw.run(source.replaceAll('https://tools.example', '$HTTP'), { input: given });
      while (run.status === 'waiting') run = await sw.answer(run, source.includes('human_review') ? {} : answer);
      const { events } = await temporal.workflow.getHandle(run.id).fetchHistory();
      const causes = events.flatMap((event) => event.workflowTaskFailedEventAttributes?.failure?.source ?? []);
      expect([source, run.error?.code === 'internal_error' && run.error, causes]).toEqual([source, false, []]);
      return run.status;
    });
    expect(await Promise.all(ends)).toContain('completed');
  });

  test('odd text comes back as it was from an input, an answer and memory', async () => {
    const all = Object.fromEntries(oddTexts.map((key) => [key, key]));
    const keys = ['__proto__', 'a\0b', '名前'];
    const workflow = {
      Workflow: 'Keep',
      Triggers: ['New'],
      Operations: ['writeMemory', 'readMemory'].map((Tool) => ({ Tool, Locator: `embedded://${Tool}` })),
      Steps: [
        {
          ForEach: 'Kept',
          Items: keys,
          Operations: ['writeMemory'],
          Input: { key: { Field: 'Item' }, text: { Field: 'Item' } },
        },
        { ExecuteTool: 'Read', Operations: ['readMemory'], Input: { query: 'proto a\0b 名前' } },
        { Wait: 'Answer', Question: '{{ Trigger }}' },
      ],
      Output: { Value: [{ Field: 'Trigger' }, { Field: 'Answer' }, { Field: 'Read.Entries[*].text' }] },
    };
    const { output } = await sw.answer(await sw.run(JSON.stringify(workflow), { input: all }), all);
    expect(JSON.stringify([output[0], output[1], output[2].sort()])).toBe(JSON.stringify([all, all, keys]));
  });

  test.each([
    ['__proto__', '__proto__'],
    ['名前', '名前'],
    ['a\0b', expect.stringMatching(/^a.?b$/)],
  ])('%j is kept as a tag, and as a filename gives %j', async (odd, kept) => {
    const read = { name: 'it', type: 'transform.xlsx-to-json', with: { input: '{{ input.file }}' } };
    const workflow = { name: 'named', inputs: [{ name: 'file', type: 'file' }], steps: [read] };
    const file = { filename: `${odd}.csv`, bytes: Buffer.from('a,b\n1,2\n') };
    const run = await sw.run(workflow, { files: { file }, tags: [odd] });
    expect(run).toMatchObject({ status: 'completed', tags: [odd] });
    expect(run.input.file.$file.slice('input/'.length, -'.csv'.length)).toEqual(kept);
  });
});
