import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { compileFiles } from '../../src/language/index.ts';
import { workflowId } from '../../src/plan/workflow-ref.ts';
import { deployment, planOf, workflow } from './workflow.ts';

const calling = (name, ...callees) => ({ Workflow: name, Operations: callees.map((callee) => ({ Workflow: callee })) });

async function compile(paths, files, pushed = []) {
  const folder = mkdtempSync(join(tmpdir(), 'stepwell-callees-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  for (const [name, content] of Object.entries(files))
    writeFileSync(join(folder, name), content.Workflow ? workflow(content) : content);
  const { diagnostics, workflows } = await compileFiles(
    paths.map((path) => join(folder, path)),
    {
      deployment,
      pushed: async (ref) => pushed.map(planOf).find((plan) => plan.name === ref),
    },
  );
  return {
    names: workflows.map(({ plan }) => plan.name),
    problems: diagnostics.map(({ file, message }) => `${basename(file)}: ${message}`),
  };
}

test('gives the sources, then the siblings that they call, and ignores the rest', async () => {
  const files = {
    'a.yaml': calling('A', 'C', 'Pushed'),
    'b.yaml': calling('B'),
    'c.yml': calling('C', workflowId('D')),
    'd.yaml': calling('D'),
    'broken.yaml': 'Workflow: [',
  };
  expect(await compile(['b.yaml', 'a.yaml'], files, [calling('Pushed')])).toEqual({
    names: ['B', 'A', 'C', 'D'],
    problems: [],
  });
});

test('shows the mistake of a called sibling that does not parse', async () => {
  const { names, problems } = await compile(['a.yaml'], {
    'a.yaml': calling('A', 'B'),
    'b.yaml': 'Workflow: B\nSteps: [',
  });
  expect(names).toEqual([]);
  expect(problems).toEqual([expect.stringContaining('b.yaml: This is not valid YAML')]);
});

test('refuses two siblings with the called name', async () => {
  const files = { 'a.yaml': calling('A', 'B'), 'b.yaml': calling('B'), 'copy.yaml': calling('B') };
  expect((await compile(['a.yaml'], files)).problems).toEqual([
    expect.stringContaining('also holds a workflow named B'),
  ]);
});

test('finds a cycle that passes through pushed workflows', async () => {
  const { problems } = await compile(['a.yaml'], { 'a.yaml': calling('A', 'B') }, [
    calling('B', 'C'),
    calling('C', 'A'),
    calling('A'),
  ]);
  expect(problems).toEqual(['a.yaml: These workflows call each other in a circle: A → B → C → A.']);
});

test("checks a call against the callee's trigger, output and waits", async () => {
  const callee = {
    Workflow: 'B',
    Triggers: [{ New: 'Ask', Schema: { type: 'object', required: ['Id'] } }],
    Steps: [{ Wait: 'Confirm', Question: 'Sure?' }],
  };
  const Step = { WorkflowCall: 'Inner', Operations: ['B'], Input: { Other: 1 } };
  const caller = {
    ...calling('A', 'B'),
    Steps: [{ Guard: null, Key: 1, Step }],
    Output: { Value: { Field: 'Inner.Text' } },
  };
  expect((await compile(['a.yaml'], { 'a.yaml': caller }, [callee])).problems).toEqual([
    'a.yaml: A Guard cannot keep this result: Confirm waits for an answer.',
    'a.yaml: The input of B needs Id.',
    'a.yaml: Inner has no field Text.',
  ]);
});

test('says why a file cannot be read', async () => {
  const { names, problems } = await compile(['gone.yaml', 'latin.yaml', 'a.yaml'], {
    'latin.yaml': Buffer.from('Workflow: Café', 'latin1'),
    'a.yaml': calling('A'),
  });
  expect(names).toEqual([]);
  expect(problems).toEqual([
    'gone.yaml: There is no such file.',
    'latin.yaml: The file is not UTF-8 text. Save it as UTF-8.',
  ]);
});
