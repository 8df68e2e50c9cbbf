import { readdirSync, readFileSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { check, compileSources, formatDiagnostic } from '../../src/language/index.ts';
import { pipelineFileSchema } from '../../src/language/pipeline/file-schema.ts';
import { defaultCeilings } from '../../src/plan/limits.ts';
import { conform, schemaMistake } from '../../src/plan/schema.ts';

const folder = 'test/fixtures/checks/pipeline';
const fixtures = readdirSync(folder).filter((file) => file.endsWith('.yaml'));
const guide = [...readFileSync('docs/pipelines.md', 'utf8').matchAll(/```yaml\n(.*?)```/gs)].map(([, text]) => text);

const deployment = {
  ceilings: defaultCeilings,
  models: { Default: ['local/big'], Fast: ['local/small'] },
  prices: {},
  variables: { REGION: 'eu', CRM: 'http://crm.internal:8080' },
  providers: ['local'],
  secrets: ['CRM_TOKEN'],
  mcpServers: [],
};

const double = check(`
name: double
inputs: [{ name: n, type: number }]
steps: []
output: { twice: '{{ input.n | times: 2 }}' }`).plan;

function planOf(workflow) {
  const { plan, diagnostics } = check(stringify({ name: 'test', ...workflow }), { deployment });
  expect(diagnostics).toEqual([]);
  return plan;
}

const membersOf = (plan) => plan.body.nodes[0].members;
const http = (name, settings = {}, more = {}) => ({
  name,
  type: 'action.http',
  with: { url: 'https://example.com', ...settings },
  ...more,
});

test.each(fixtures)('reports every mistake of %s', async (file) => {
  const source = { file, text: readFileSync(`${folder}/${file}`, 'utf8') };
  const pushed = async (name) => (name === 'double' ? double : undefined);
  const { diagnostics, workflows } = await compileSources([source], { deployment, pushed });
  expect(workflows).toEqual([]);
  const report = `${diagnostics.map(formatDiagnostic).join('\n\n')}\n`;
  await expect(report).toMatchFileSnapshot(`../../${folder}/${file.replace('.yaml', '.txt')}`);
});

test("a file gives one plan however it was saved, and the editors' schema looks into nested steps", () => {
  const schema = pipelineFileSchema();
  expect(schemaMistake(schema)).toBeUndefined();
  expect(guide.length).toBeGreaterThan(2);
  for (const text of guide) {
    const { plan, diagnostics } = check(text, { deployment });
    expect(diagnostics).toEqual([]);
    expect(check(`\uFEFF${text.replaceAll('\n', '\r\n')}`, { deployment }).plan).toEqual(plan);
  }
  const nested = { name: 'a', type: 'control.foreach', items: [], as: 'n', steps: [http('b', { method: 'FETCH' })] };
  expect(conform(schema, { name: 'bad', steps: [nested] }).problems).not.toEqual([]);
});

describe('the plan', () => {
  test('grows linearly with steps that must keep their order', () => {
    const steps = Array.from({ length: 600 }, (_, i) => http(`s${i}`, { method: i % 3 ? 'GET' : 'POST' }));
    const waits = membersOf(planOf({ steps })).map(({ after }) => after);
    expect(waits.slice(0, 5)).toEqual([[], [0], [0], [0, 1, 2], [3]]);
    expect(waits.flat().length).toBeLessThan(2 * steps.length);
  });

  test('moves a step behind a later one that it depends on, and no further', () => {
    const steps = [http('a', {}, { dependsOn: ['c'] }), http('b'), http('c'), http('d')];
    expect(membersOf(planOf({ steps })).map(({ key, after }) => [key, after])).toEqual([
      ['b', []],
      ['c', []],
      ['a', [1]],
      ['d', []],
    ]);
  });

  test.each([
    ['http://10.0.0.5:81', ['http://10.0.0.5:81']],
    ['https://example.com/{{ input.path }}', ['https://example.com']],
    ['{{ env.CRM }}/people?id={{ input.id }}', ['http://crm.internal:8080']],
    ['https://example.com{{ input.path }}', undefined],
    ['https://example.com:{{ input.port }}/', undefined],
    ['{{ input.url }}', undefined],
  ])('trusts the origin of %s as %j', (url, origins) => {
    expect(membersOf(planOf({ steps: [http('a', { url })] }))[0].node.origins).toEqual(origins);
  });

  test.each([
    [{}, 'manual'],
    [{ triggerMethods: [{ type: 'manual' }, { type: 'api' }] }, 'open'],
    [{ trigger: { type: 'api' } }, 'open'],
    [{ trigger: { type: 'webhook' } }, 'manual'],
    [{ triggerMethods: [{ type: 'api' }], enabled: false }, 'disabled'],
  ])('of %j has the access %s', (keys, access) => {
    expect(planOf({ ...keys, steps: [] }).access).toBe(access);
  });

  test('holds a template file, and a script as it was written', async () => {
    const script = 'function script(): string { return "{{ not a template"; }';
    const steps = [
      { name: 'letter', type: 'transform.template', with: { template: 'forms/Letter.DOCX', data: {} } },
      { name: 'code', type: 'transform.script', with: { function: script } },
    ];
    const { workflows } = await compileSources([{ file: 'a.yaml', text: stringify({ name: 'a', steps }) }], {
      deployment,
      pushed: async () => undefined,
      readAsset: (_, path) => Buffer.from(path),
    });
    const [letter, code] = membersOf(workflows[0].plan).map(({ node }) => Object.fromEntries(node.input.entries));
    expect(letter.template.value.$inline).toMatchObject({ filename: 'Letter.DOCX', base64: btoa('forms/Letter.DOCX') });
    expect(code.function).toEqual({ op: 'Literal', value: script });
  });
});

test('any mutated file gives a plan or an error, with every problem at a place in the file', () => {
  const originals = [...guide, ...fixtures.map((file) => readFileSync(`${folder}/${file}`, 'utf8'))];
  const odd = [
    null,
    0,
    -1,
    true,
    '',
    [],
    {},
    [null],
    [[]],
    '{{',
    '{{ steps }}',
    '{{ [0] }}',
    '__proto__',
    'control.if',
  ];
  const slotsOf = (value) =>
    Object.entries(value).flatMap(([key, member]) => [
      [value, key],
      ...(member && typeof member === 'object' ? slotsOf(member) : []),
    ]);
  const edit = fc.record({
    at: fc.nat(),
    from: fc.nat(),
    value: fc.option(fc.constantFrom(...odd), { nil: undefined }),
  });
  const mutant = fc.tuple(fc.constantFrom(...originals), fc.array(edit, { minLength: 1, maxLength: 4 }), fc.nat());
  fc.assert(
    fc.property(mutant, ([original, edits, cut]) => {
      const workflow = parse(original);
      for (const { at, from, value } of edits) {
        const slots = slotsOf(workflow);
        const [[owner, key], [donor, taken]] = [slots[at % slots.length], slots[from % slots.length]];
        owner[key] = structuredClone(value === undefined ? donor[taken] : value);
      }
      for (const text of [
        stringify(workflow),
        original.slice(0, cut % original.length) + original.slice((cut % original.length) + 3),
      ]) {
        const { plan, diagnostics } = check(text, { deployment });
        expect(plan === undefined).toBe(diagnostics.some(({ severity }) => severity === 'error'));
        if (plan) expect(JSON.parse(JSON.stringify(plan))).toEqual(plan);
        for (const { line, column } of diagnostics)
          expect(column).toBeLessThanOrEqual(text.split('\n')[line - 1].length + 1);
      }
    }),
    { seed: 4, numRuns: 200 },
  );
});
