import { setTimeout as delay } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { never, useStepwell } from '../support/stepwell.ts';
import { http, runnerOf, set } from './steps.ts';

const stepwell = useStepwell();
const run = runnerOf(stepwell);

describe('inputs', () => {
  const inputs = [
    { name: 'size', type: 'integer', default: 2 },
    { name: 'tone', type: 'enum', values: ['warm', 'cold'] },
    { name: 'note', type: 'string', required: false },
    {
      name: 'rows',
      type: 'array',
      required: false,
      items: { type: 'object', properties: [{ name: 'id', type: 'number' }] },
    },
  ];

  test('get their defaults, pass undeclared keys, and warn of a path that is missing', async () => {
    const result = await run(
      { inputs, steps: [], output: { all: '{{ input }}', note: '{{ input.note }}' } },
      { tone: 'warm', more: 1 },
    );
    expect(result.output).toEqual({ all: { size: 2, tone: 'warm', more: 1 }, note: null });
    const warnings = await stepwell.events(result, 'warning');
    expect(warnings).toMatchObject([{ message: expect.stringContaining('input.note') }]);
  });

  test('are checked at any depth before the run starts', async () => {
    await expect(run({ inputs, steps: [] }, { tone: 'mild', rows: [{}] })).rejects.toThrow(
      /tone must be one of.*rows\[0\]\.id is required/,
    );
  });
});

test('templates use dates, encodings and quoted expressions inside the workflow, and fail there at their limit', async () => {
  const output = {
    date: '{{ "2024-03-05 23:30" | date: "%a %d %b %H:%M" }}',
    coded: '{{ "é" | base64_encode | base64_decode | url_encode }}',
    large: '{{ steps.all.output.list | where_exp: "n", "n > input.least" }}',
  };
  const result = await run({ steps: [set('all', { list: [1, 2, 3] })], output }, { least: 1 });
  expect(result.output).toEqual({ date: 'Tue 05 Mar 23:30', coded: '%C3%A9', large: [2, 3] });
  const endless = set('spin', { text: '{% for a in (1..5000) %}{% for b in (1..5000) %}{% endfor %}{% endfor %}' });
  expect((await run({ steps: [endless] })).error).toMatchObject({ code: 'template_error', step: 'spin' });
});

test('a false if skips the step, which then reads null', async () => {
  const steps = [
    set('a', { n: 1 }),
    { ...set('b', { n: 2 }), if: 'steps.a.output.n > 1' },
    { ...set('c', { n: 3 }), if: '{{ 0 }}' },
  ];
  const { output } = await run({ steps, output: { b: '{{ steps.b }}', c: '{{ steps.c }}' } });
  expect(output).toEqual({ b: { output: null, status: 'skipped' }, c: { output: { n: 3 }, status: 'completed' } });
});

test.each([
  [5, { condition: true, branch: 'then', result: { n: 2 } }, { n: 1 }],
  [0, { condition: false, branch: 'else', result: null }, null],
])('control.if with %i runs one list, and lets its steps be read', async (size, pick, inner) => {
  const step = {
    name: 'pick',
    type: 'control.if',
    condition: '{{ input.size > 3 }}',
    // biome-ignore lint/suspicious/noThenProperty: the file format names the key
    then: [set('a', { n: 1 }), set('b', { n: 2 })],
  };
  const { output } = await run(
    { steps: [step], output: { pick: '{{ steps.pick.output }}', inner: '{{ steps.a.output }}' } },
    { size },
  );
  expect(output).toEqual({ pick, inner });
});

test('control.switch compares as text, and runs the first hit', async () => {
  const cases = [
    { when: 1, steps: [set('one', { is: 'one' })] },
    { when: 'true', steps: [set('yes', { is: 'yes' })] },
  ];
  const steps = [
    { name: 'pick', type: 'control.switch', on: '{{ key }}', cases, default: [set('rest', { is: 'rest' })] },
    { name: 'bare', type: 'control.switch', on: 'x', cases: [{ when: 'y', steps: [] }] },
    set('both', { pick: '{{ steps.pick.output }}', bare: '{{ steps.bare.output.branch }}' }),
  ];
  const each = { name: 'each', type: 'control.foreach', items: ['1', true, null], as: 'key', steps };
  const { output } = await run({ steps: [each], output: '{{ steps.each.output.items | map: "both" }}' });
  expect(output).toEqual([
    { pick: { matched: 1, branch: 'case', result: { is: 'one' } }, bare: 'none' },
    { pick: { matched: 'true', branch: 'case', result: { is: 'yes' } }, bare: 'none' },
    { pick: { matched: null, branch: 'default', result: { is: 'rest' } }, bare: 'none' },
  ]);
});

describe('control.foreach', () => {
  const loop = (name, items, as, steps) => ({ name, type: 'control.foreach', items, as, indexAs: `${as}At`, steps });

  test("nests, keeps each pass's last step, and leaves the last pass readable", async () => {
    const cell = set('cell', { text: '{{ rowAt }}/{{ index }}: {{ item }} of {{ row }}' });
    const steps = [
      loop('rows', [['a', 'b'], ['c']], 'row', [set('first', {}), loop('cells', '{{ row }}', 'one', [cell])]),
    ];
    const { output } = await run({
      steps,
      output: { rows: '{{ steps.rows.output }}', last: '{{ steps.cell.output.text }}' },
    });
    const cells = (...texts) => ({
      cells: { items: texts.map((text) => ({ cell: { text } })), count: texts.length, totalIterations: texts.length },
    });
    const items = [cells('0/0: a of ["a","b"]', '0/1: b of ["a","b"]'), cells('1/0: c of ["c"]')];
    expect(output).toEqual({ rows: { items, count: 2, totalIterations: 2 }, last: '1/0: c of ["c"]' });
  });

  test('does not show a pass what a branch gave in the pass before', async () => {
    // biome-ignore lint/suspicious/noThenProperty: the file format names the key
    const maybe = { name: 'maybe', type: 'control.if', condition: 'n == 1', then: [set('rebate', { off: 5 })] };
    const steps = [
      loop('each', [1, 2], 'n', [maybe, set('price', { off: '{{ steps.rebate.output.off | default: 0 }}' })]),
    ];
    expect((await run({ steps, output: '{{ steps.each.output.items | map: "price.off" }}' })).output).toEqual([5, 0]);
  });

  test('is skipped for an empty list', async () => {
    const { output } = await run({ steps: [loop('each', [], 'n', [set('a', {})])], output: '{{ steps.each }}' });
    expect(output).toEqual({ status: 'skipped', output: { items: [], count: 0, totalIterations: 0 } });
  });
});

test('control.parallel_map keeps the order of its items, and its concurrency', async () => {
  stepwell.http.on('/item', ({ query }) => delay(query.n % 2 ? 400 : 200, query.n));
  const map = {
    name: 'map',
    type: 'control.parallel_map',
    items: [1, 2, 3, 4],
    as: 'n',
    concurrency: 2,
    steps: [http('get', '/item?n={{ n }}')],
  };
  const { output } = await run({ steps: [map], output: '{{ steps.map.output.items | map: "get.body" }}' });
  expect(output).toEqual(['1', '2', '3', '4']);
  expect(stepwell.http.peak).toBe(2);
});

describe('control.parallel', () => {
  const parallel = (left, right) => ({
    name: 'fork',
    type: 'control.parallel',
    branches: [
      { name: 'left', steps: left },
      { name: 'right', steps: right },
    ],
  });

  test('gives every step of every branch', async () => {
    const fork = parallel(
      [set('a', { n: 1 }), set('b', { n: '{{ steps.a.output.n | plus: 1 }}' })],
      [{ ...set('c', {}), if: false }],
    );
    const { output } = await run({ steps: [fork], output: '{{ steps.fork.output }}' });
    expect(output).toEqual({ left: { a: { n: 1 }, b: { n: 2 } }, right: { c: null } });
  });

  test('cancels the other branches when one fails', async () => {
    const fork = parallel(
      [{ name: 'long', type: 'control.wait', duration: 3_600_000 }],
      [{ name: 'stop', type: 'control.fail', message: 'No.' }],
    );
    expect(await run({ steps: [fork] })).toMatchObject({ status: 'failed', error: { step: 'stop' } });
  });
});

test('control.wait pauses, and a timeout ends a step that holds steps', async () => {
  stepwell.http.on('/stuck', never);
  const steps = [
    { name: 'pause', type: 'control.wait', duration: '{{ input.ms }}' },
    { name: 'each', type: 'control.foreach', items: [1], as: 'n', timeout: 300, steps: [http('stuck', '/stuck')] },
  ];
  expect(await run({ steps }, { ms: 20 })).toMatchObject({
    status: 'failed',
    error: { code: 'timeout' },
    steps: { pause: { output: { waited: 20 } } },
  });
});

test('control.fail ends the run if its condition holds, before any later side effect', async () => {
  const fail = (name, condition) => ({
    name,
    type: 'control.fail',
    condition,
    statusCode: 409,
    message: 'Over by {{ input.n }}.',
  });
  const steps = [
    fail('passed', 'input.n > 9'),
    fail('stop', 'input.n > 1'),
    http('after', '/after', { method: 'POST' }),
  ];
  expect(await run({ steps }, { n: 2 })).toMatchObject({
    status: 'failed',
    error: { code: 'workflow_rejected', message: 'Over by 2.', step: 'stop', statusCode: 409 },
    steps: { passed: { status: 'skipped' } },
  });
  expect(stepwell.http.requests).toEqual([]);
});

describe('control.human_review', () => {
  const settings = {
    data: { total: '{{ input.total }}', shop: 'Corner' },
    instructions: 'Is it {{ input.total }}?',
    schema: { properties: { total: { type: 'number', minimum: 0 } } },
    fieldMetadata: { '/total': { confidence: '{{ input.sure }}' } },
    selection: { mode: 'confidence', threshold: 0.8, exclude: ['/shop'] },
  };
  const workflow = {
    steps: [{ name: 'confirm', type: 'control.human_review', with: settings }],
    output: '{{ steps.confirm.output }}',
  };

  test('goes on if no field needs a person', async () => {
    expect(await run(workflow, { total: 8, sure: 0.9 })).toMatchObject({
      status: 'completed',
      output: { total: 8, shop: 'Corner' },
    });
  });

  test('waits, refuses a bad edit, and gives the data with a good one', async () => {
    const waiting = await run(workflow, { total: 8, sure: 0.5 });
    const fields = [{ pointer: '/total', needsReview: true, reason: 'low_confidence' }, { needsReview: false }];
    expect(waiting.waits).toMatchObject([{ kind: 'Review', question: 'Is it 8?', input: { fields } }]);
    await expect(stepwell.answer(waiting, { edits: { '/total': -1 } })).rejects.toThrow('total must be >= 0');
    expect((await stepwell.answer(waiting, { edits: { '/total': 80 } })).output).toEqual({ total: 80, shop: 'Corner' });
  });

  test("takes an extraction's confidences and schema, and shows the run's files", async () => {
    stepwell.model.replies({ json: { shop: 'Corner', total: 99 } });
    const schema = {
      type: 'object',
      properties: { shop: { type: 'string' }, total: { type: 'number', maximum: 100 } },
    };
    const review = {
      data: '{{ steps.facts.output }}',
      metadataFrom: 'ai.extract',
      selection: { mode: 'confidence', threshold: 'high' },
    };
    const steps = [
      { name: 'facts', type: 'ai.extract', with: { input: 'Corner shop, total 12', schema } },
      { name: 'confirm', type: 'control.human_review', with: review },
    ];
    const waiting = await stepwell.run(
      { ...workflow, name: 'receipt', inputs: [{ name: 'scan', type: 'file' }], steps },
      { files: { scan: { filename: 'scan.txt', bytes: Buffer.from('A receipt') } } },
    );
    expect(waiting.waits[0].input).toMatchObject({
      fields: [
        { pointer: '/shop', reason: 'threshold_met' },
        { pointer: '/total', reason: 'low_confidence' },
      ],
      files: [{ $file: expect.stringContaining('scan.txt') }],
    });
    await expect(stepwell.answer(waiting, { edits: { '/total': 120 } })).rejects.toThrow('total must be <= 100');
    expect((await stepwell.answer(waiting, { edits: { '/total': 12 } })).output).toEqual({ shop: 'Corner', total: 12 });
  });

  test('fails the run when it is declined', async () => {
    const waiting = await run(workflow, { total: 8, sure: 0.5 });
    expect(await stepwell.decline(waiting)).toMatchObject({ status: 'failed', error: { step: 'confirm' } });
  });
});

describe('the reshapes', () => {
  test('give what their settings say, and cost no call', async () => {
    const input = JSON.parse('{ "a": { "x": { "p": 1 }, "__proto__": 1 }, "b": { "x": { "q": 2 } }, "none": null }');
    const [a, b, none] = ['{{ input.a }}', '{{ input.b }}', '{{ input.none }}'];
    const cases = [
      ['set', { input: b, fields: { 'y.z': 1 } }, { x: { q: 2 }, 'y.z': 1 }],
      ['set', { input: none, fields: { y: none } }, { y: null }],
      ['remove', { input: a, fields: ['x', 'absent'] }, JSON.parse('{ "__proto__": 1 }')],
      ['combine', { sources: [{ k: 1, x: 1 }, none, b], target: 'all' }, { all: { k: 1, x: { q: 2 } } }],
      [
        'combine',
        { sources: [{ x: { p: 1 } }, b], target: 'in.side', mode: 'deep' },
        { in: { side: { x: { p: 1, q: 2 } } } },
      ],
      ['combine', { sources: [[1, [2]], none, 3], target: 'all', mode: 'concat' }, { all: [1, [2], 3] }],
      ['split', { input: 'a,b,c' }, ['a', 'b', 'c']],
      ['split', { source: 'a b c', delimiter: ' ', limit: 2 }, ['a', 'b']],
      ['split', { input: { k: 1, l: 2 }, keys: ['k'] }, { extracted: { k: 1 }, remaining: { l: 2 } }],
      ['merge', { input: { k: 1, l: 2 } }, { items: [1, 2], count: 2, merged: { k: 1, l: 2 } }],
      [
        'merge',
        { inputs: { k: 1 }, preservePortNames: false, outputKey: 'all' },
        { items: [1], count: 1, merged: { all: [1] } },
      ],
    ];
    const steps = cases.map(([type, settings], i) => ({ name: `s${i}`, type: `transform.${type}`, with: settings }));
    const result = await run({ steps }, input);
    expect(steps.map(({ name }) => result.steps[name]?.output)).toEqual(cases.map(([, , output]) => output));
    expect(result).toMatchObject({ status: 'completed', output: null, usage: { calls: 0 } });
  });

  test('fail on a value of the wrong type', async () => {
    const steps = [{ name: 'cut', type: 'transform.split', with: { input: '{{ input.n }}' } }];
    const error = {
      code: 'invalid_input',
      step: 'cut',
      message: 'transform.split: input must be string or object, not number.',
    };
    expect(await run({ steps }, { n: 1 })).toMatchObject({ status: 'failed', error });
  });
});
