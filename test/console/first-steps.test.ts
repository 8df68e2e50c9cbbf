import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Ajv } from 'ajv';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { project } from '../cli/project.ts';
import { useStepwell } from '../support/stepwell.ts';

const scripted = (format) =>
  useStepwell({
    config: parse(readFileSync(`templates/${format}/stepwell.yaml`, 'utf8')),
    files: { 'replies.yaml': readFileSync(`templates/${format}/replies.yaml`) },
  });
const [conversation, pipeline] = [scripted('conversation'), scripted('pipeline')];

test('the conversation template does what its comments say', async () => {
  const file = 'templates/conversation/workflow.yaml';
  expect((await conversation.runFile(file)).output.Content).toMatch(/^Orders arrive/);
  const asked = await conversation.runFile(file, { fields: { Prompt: 'I want a refund of 80' } });
  expect((await conversation.answer(asked, { Approved: true })).output.Content).toMatch(/refund is approved/);
  const run = conversation.client.runs.get(asked.id);
  await run.send({ fields: { Prompt: 'Thank you' } });
  expect(await run.result()).toMatchObject({ status: 'completed', turn: 2 });
});

test('the pipeline template does what its comments say', async () => {
  const file = 'templates/pipeline/workflow.yaml';
  expect((await pipeline.runFile(file)).output).toEqual({ item: 'oak shelves', quantity: 12, city: 'Leeds' });
  const large = await pipeline.runFile(file, { fields: { message: 'Please send 500 oak shelves to Leeds.' } });
  expect(large.waits).toMatchObject([{ kind: 'Review' }]);
});

test.for(['conversation', 'pipeline'])('init makes a %s project that fits its schemas', async (format, context) => {
  const { folder, json, run } = await project(context.onTestFinished, () => ({ '.gitignore': 'mine\n' }));
  const read = (name) => readFileSync(join(folder, name), 'utf8');
  expect((await run('init', '--template', format)).code).toBe(0);
  expect(await json('validate', 'workflow.yaml')).toEqual({ code: 0, value: { diagnostics: [] } });
  expect(read('.gitignore')).toBe('mine\n');
  const fits = (schema, value) => new Ajv({ strict: false, logger: false }).validate(JSON.parse(read(schema)), value);
  for (const text of [read('workflow.yaml'), read('stepwell.yaml')]) {
    const [, schema] = /\$schema=(.+)/.exec(text);
    expect([fits(schema, parse(text)), fits(schema, { Misspelt: 1 })]).toEqual([true, false]);
  }
  const evaluator = (config) =>
    fits('schemas/evaluators.json', { evaluators: [{ name: 'a', type: 'exact-diff', config }] });
  expect([evaluator({ passThreshold: 1 }), evaluator({ misspelt: 1 })]).toEqual([true, false]);
});

test('init changes nothing in a folder that has a project', async ({ onTestFinished }) => {
  const { folder, run } = await project(onTestFinished, () => ({ 'stepwell.yaml': 'Secrets: []\n' }));
  expect(await run('init')).toMatchObject({ code: 2, stderr: expect.stringContaining('already has stepwell.yaml') });
  expect(readdirSync(folder)).toEqual(['stepwell.yaml']);
});

test('graph draws what depends on what, and escapes names', async ({ onTestFinished }) => {
  const { folder, run } = await project(onTestFinished, () => ({}));
  const set = (name, text = 'x') => ({ name, type: 'transform.set', with: { fields: { text } } });
  const steps = [
    set('a'),
    set('b', '{{ steps.a.output }}'),
    set('end'),
    { ...set('c', '{{ steps.a.output }}{{ steps.b.output }}{{ steps.end.output }}'), if: 'input.n > 1' },
    {
      name: 'pick',
      type: 'control.switch',
      on: '{{ steps.c.status }}',
      cases: [{ when: '"] <b>', steps: [set('d')] }],
    },
  ];
  writeFileSync(join(folder, 'a.yaml'), JSON.stringify({ name: 'a', steps }));
  expect((await run('graph', 'a.yaml')).stdout).toBe(`flowchart TB
  s1["a<br>transform.set"]
  s2["b<br>transform.set"]
  s3["end<br>transform.set"]
  s4["c<br>transform.set<br>if input.n #62; 1"]
  subgraph s5["pick · control.switch"]
    direction TB
    subgraph s7["is #34;#93; #60;b#62;"]
      direction TB
      s6["d<br>transform.set"]
    end
  end
  s1 --> s2
  s2 --> s4
  s3 --> s4
  s4 --> s5
`);
  expect(await run('graph', 'none.yaml')).toMatchObject({ code: 2, stderr: expect.stringContaining('no such file') });
});
