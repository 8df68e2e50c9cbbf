import { existsSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { test } from 'vitest';
import { saveFiles } from '../../src/cli/out-folder.ts';
import { project } from './project.ts';

const echo = (url) => ({
  'echo.yaml': `Workflow: Echo
Triggers:
  - New: Open
    Schema: { type: object, required: [Count], properties: { Count: { type: integer }, Note: { type: string } } }
  - Continue: More
Operations:
  - Tool: Service
    Locator: ${url}/echo
Output: { Value: { Field: Call.Note } }
Steps:
  - ExecuteTool: Call
    Operations: [Service]
`,
  'caller.yaml': `Workflow: Caller
Triggers: [{ New: Open }]
Operations: [{ Workflow: Echo }]
Output: { Value: { Field: Feed } }
Steps:
  - WorkflowCall: Call
    Operations: [Echo]
    Input: { Count: 1, Note: called }
`,
  'bad.yaml': 'Workflow: Bad\nTriggers: [{ New: Open }]\nSteps:\n  - ModelCal: Ask\n',
});

test.concurrent('validate reports places and leaves no state', async ({ expect, onTestFinished }) => {
  const { run, json, folder } = await project(onTestFinished, echo);
  expect(await run('validate', 'caller.yaml')).toMatchObject({ code: 0, stdout: 'Checked 1 file: no errors.\n' });
  expect(await json('validate', 'bad.yaml')).toMatchObject({
    code: 2,
    value: { diagnostics: [{ file: 'bad.yaml', line: 4, column: 5, severity: 'error' }] },
  });
  expect(existsSync(join(folder, '.stepwell'))).toBe(false);
});

test.concurrent("a user's mistake exits 2, names its cause and starts nothing", async ({ expect, onTestFinished }) => {
  const { run, json, received, folder } = await project(onTestFinished, echo);
  const mistakes = [
    [['run', 'echo.yaml', '--set', 'Note=x'], 'Count is required'],
    [['run', 'echo.yaml', '--input', '{Count: 1}'], '--input is not JSON'],
    [['run', 'echo.yaml', '--file', 'Doc=gone.pdf'], 'gone.pdf cannot be read'],
    [['run', 'bad.yaml'], 'bad.yaml:4:5'],
    [['run', 'Unpushed'], 'Unpushed'],
    [['show', 'run_gone'], 'run_gone'],
    [['rnu'], 'Did you mean run?'],
  ];
  for (const [args, cause] of mistakes) {
    const { code, stdout, stderr } = await run(...args);
    expect({ code, stdout, stderr }).toEqual({ code: 2, stdout: '', stderr: expect.stringContaining(cause) });
    expect(stderr).not.toMatch(/^\s+at /m);
  }
  expect(await json('answer', 'run_gone')).toMatchObject({ code: 2, value: { error: { code: 'bad_usage' } } });
  expect(await json('runs')).toEqual({ code: 0, value: [] });
  expect(received).toEqual([]);
  expect(existsSync(join(folder, '.stepwell/temporal.db'))).toBe(false);
});

test.concurrent('a run is started, read, continued, rerun and deleted', async ({ expect, onTestFinished }) => {
  const { run, json, received, processes } = await project(onTestFinished, echo);
  await run('push', 'echo.yaml');
  expect((await run('workflows')).stdout).toMatch(/^Echo +wf_/m);

  const note = 'red \x1b[31m \x9b2J';
  const first = await run('run', 'Echo', '--id', 'run_a', '--set', 'Count=2', '--set', `Note=${note}`);
  expect(first).toMatchObject({ code: 0, stdout: 'red \\u001b[31m \\u009b2J\n' });
  expect(first.stderr).toContain('Call completed');
  expect(processes()).toEqual([]);
  expect((await json('show', 'run_a')).value).toMatchObject({ input: { Count: 2 }, output: note, usage: { calls: 1 } });
  expect((await run('show', 'run_a')).stdout).not.toContain('\x1b');
  expect((await json('events', 'run_a')).value.map(({ type }) => type)).toContain('call.completed');

  expect(await json('rerun', 'run_a')).toMatchObject({ code: 0, value: { output: note } });
  expect(received).toEqual(['/echo']);
  expect(await json('send', 'run_a', '--input', '{"Other":1}')).toMatchObject({
    code: 1,
    value: { turn: 2, status: 'failed' },
  });
  expect((await json('runs', '--status', 'failed')).value).toMatchObject([{ id: 'run_a' }]);
  expect((await run('delete', 'run_a')).code).toBe(0);
  expect((await json('runs')).value).toHaveLength(1);
});

test.concurrent('the bundled example answers, and says that it was scripted', async ({ expect, onTestFinished }) => {
  const { run } = await project(onTestFinished, () => ({}));
  const example = (name) => fileURLToPath(new URL(`../../examples/hello/${name}`, import.meta.url));
  expect(await run('run', example('hello.yaml'), '--config', example('stepwell.yaml'))).toEqual({
    code: 0,
    stdout: 'With the tip the bill is 159.39, so each of you pays 39.85.\n',
    stderr: expect.stringContaining('were scripted'),
  });
});

test.concurrent('saved files stay inside the folder, and none replaces another', async ({ expect, onTestFinished }) => {
  const { root, folder } = await project(onTestFinished, () => ({}));
  writeFileSync(join(root, 'outside'), 'kept');
  symlinkSync(join(root, 'outside'), join(folder, 'link'));
  const files = ['../a.txt', 'C:\\b\\A.txt', 'a-2.txt', '..', '.env', 'link'].map((filename) => ({
    filename,
    fileId: filename,
  }));
  await saveFiles({ file: async (id) => ({ bytes: Buffer.from(id) }) }, files, folder);
  expect(readdirSync(folder).sort()).toEqual(['A-2.txt', 'a-2-2.txt', 'a.txt', 'env', 'file', 'link']);
  expect(readFileSync(join(root, 'outside'), 'utf8')).toBe('kept');
});
