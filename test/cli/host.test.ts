import { readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { test } from 'vitest';
import { eventually, project } from './project.ts';

const chain = (url) => ({
  'chain.yaml': `Workflow: Chain
Triggers: [{ New: Open }]
Operations:
  - { Tool: Pay, Locator: "${url}/pay" }
  - { Tool: Slow, Locator: "${url}/slow/{Name}", Idempotent: true }
Output: { Value: { Field: Second.Done } }
Steps:
  - { ExecuteTool: First, Operations: [Pay] }
  - { ExecuteTool: Second, Operations: [Slow], Input: { Name: { Field: Trigger.Name }, Done: true } }
`,
  'dataset/examples/unmocked/input.json': '{ "Name": "e" }',
  'other.yaml': 'Ceilings: { Rounds: 3 }',
});

const runChain = (name) => ['run', 'chain.yaml', '--id', `run_${name}`, '--set', `Name=${name}`];

test.concurrent('commands at once share a host, and none cuts off another', async ({ expect, onTestFinished }) => {
  const { start, run, json, hold, received, processes } = await project(onTestFinished, chain);
  const [releaseA, releaseB] = [hold('/slow/a'), hold('/slow/b'), hold('/slow/c')];
  const [a, b, c] = ['a', 'b', 'c'].map((name) => start(runChain(name)));
  await eventually(() => expect(received).toHaveLength(6));
  expect(processes().filter((line) => line.includes('host/main.js'))).toHaveLength(1);

  expect(await run(...runChain('d'), '--config', 'other.yaml')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('other settings: the config file, Ceilings'),
  });
  expect(await json('cancel', 'run_c', '--config', 'other.yaml')).toMatchObject({ value: { status: 'cancelled' } });
  expect((await c.ended).code).toBe(1);
  const experiment = (await json('eval', 'chain.yaml')).value.id;
  expect((await run('experiments', 'delete', experiment, '--config', 'other.yaml')).code).toBe(0);
  releaseA();
  expect(await a.ended).toMatchObject({ code: 0, stdout: 'true\n' });
  releaseB();
  expect(await b.ended).toMatchObject({ code: 0, stdout: 'true\n' });
  expect(received).toHaveLength(6);
  expect(processes()).toEqual([]);
});

test.concurrent('Ctrl-C lets the call in flight finish and says how to go on', async ({ expect, onTestFinished }) => {
  const { start, run, hold, received, processes } = await project(onTestFinished, chain);
  const release = hold('/pay');
  const command = start(runChain('a'));
  await eventually(() => expect([received.length, command.seen.stderr.includes('run_a')]).toEqual([1, true]));
  command.child.kill('SIGINT');
  await eventually(() => expect(command.seen.stderr).toContain('Letting calls in flight finish'));
  release();
  expect(await command.ended).toMatchObject({ code: 130, stderr: expect.stringContaining('stepwell resume run_a') });
  expect(processes()).toEqual([]);
  expect(await run('resume', 'run_a')).toMatchObject({ code: 0, stdout: 'true\n' });
  expect(received).toEqual(['/pay', '/slow/a']);
});

test.concurrent.for(['command', 'host'])(
  'killing the %s leaves no process, and resuming repeats no finished call',
  async (victim, { expect, onTestFinished }) => {
    const { start, json, hold, received, processes } = await project(onTestFinished, chain);
    const release = hold('/slow/a');
    const command = start(runChain('a'));
    await eventually(() => expect(received).toHaveLength(2));
    const host = Number.parseInt(
      processes().find((line) => line.includes('host/main.js')),
      10,
    );
    process.kill(victim === 'host' ? host : command.child.pid, 'SIGKILL');
    const { code, stderr } = await command.ended;
    expect([code, stderr.includes('stepwell resume run_a')]).toEqual(victim === 'host' ? [1, true] : [null, false]);
    await eventually(() => expect(processes()).toEqual([]));
    release();
    expect(await json('resume', 'run_a')).toMatchObject({ code: 0, value: { output: true, usage: { calls: 2 } } });
    expect(received).toEqual(['/pay', '/slow/a', '/slow/a']);
  },
);

test.concurrent('a nested wait survives the end of every process', async ({ expect, onTestFinished }) => {
  const { json, received, processes } = await project(onTestFinished, (url) => ({
    'outer.yaml': `Workflow: Outer
Triggers: [{ New: Open }]
Operations: [{ Workflow: Inner }]
Output: { Value: { Field: Feed } }
Steps:
  - Scope: Bounded
    Budget: { Calls: 10 }
    OnExhausted: BestEffort
    Steps:
      - ForEach: Each
        Items: [a, b]
        Concurrency: 2
        Steps:
          - { WorkflowCall: Call, Operations: [Inner], Input: { Name: { Field: Item } } }
`,
    'inner.yaml': `Workflow: Inner
Triggers: [{ New: Open }]
Operations: [{ Tool: Pay, Locator: "${url}/pay/{Name}" }]
Output: { Value: { Field: Ask } }
Steps:
  - { ExecuteTool: First, Operations: [Pay] }
  - { Wait: Ask, Question: "{{ Trigger.Name }}", Schema: { type: integer } }
`,
  }));
  const first = await json('run', 'outer.yaml', '--id', 'run_a');
  expect(first.code).toBe(3);
  expect(processes()).toEqual([]);
  const waits = Object.fromEntries(first.value.waits.map(({ question, id }) => [question, id]));
  const answer = (name, value) => json('answer', 'run_a', '--wait', waits[name], '--value', value);
  expect(await answer('b', '"two"')).toMatchObject({ code: 2, value: { error: { code: 'invalid_answer' } } });
  expect(await answer('b', '2')).toMatchObject({ code: 3, value: { waits: [{ id: waits.a }] } });
  expect(await answer('a', '1')).toMatchObject({ code: 0, value: { output: [1, 2] } });
  expect(received.sort()).toEqual(['/pay/a', '/pay/b']);
});

test.concurrent("a command leaves Temporal's SDK to its host", async ({ expect, onTestFinished }) => {
  const { start } = await project(onTestFinished, chain);
  // The input crosses the host's socket, where a line separator must not end a message.
  const { code, stderr } = await start(['run', 'chain.yaml', '--set', 'Name=a\u2028b'], { NODE_DEBUG: 'module' }).ended;
  expect([code, stderr.includes('better-sqlite3'), stderr.includes('@temporalio')]).toEqual([0, true, false]);
});

test.concurrent('--detach needs another command to work the run', async ({ expect, onTestFinished }) => {
  const { run, json } = await project(onTestFinished, chain);
  expect(await run(...runChain('a'), '--detach')).toMatchObject({ code: 2, stderr: expect.stringContaining('serve') });
  expect((await json('runs')).value).toEqual([]);
});

test.concurrent("a host's start-up error reaches the command as one message", async ({ expect, onTestFinished }) => {
  const { start, processes } = await project(onTestFinished, chain);
  const { code, stderr } = await start(runChain('a'), { STEPWELL_TEMPORAL_BIN: process.execPath }).ended;
  expect(code).toBe(1);
  expect(stderr).toMatch(/^error: [^\n]*embedded Temporal server .* did not start: [^\n]+\n$/);
  await eventually(() => expect(processes()).toEqual([]));
});

test.concurrent("a tool's forgotten promise is logged without its secret, and ends nothing", async ({
  expect,
  onTestFinished,
}) => {
  const { run, folder } = await project(onTestFinished, () => ({
    '.env': 'TOKEN=planted-secret',
    'stepwell.yaml': '{ Secrets: [TOKEN], Tools: ./tools.ts }',
    'tools.ts': `import { defineTool } from ${JSON.stringify(resolve('dist/plan/define-tool.js'))};
export const careless = defineTool({
  run(_, { secret }) {
    Promise.reject(new Error('Refused ' + secret('TOKEN')));
    return new Promise((done) => setTimeout(done, 50, 'fine'));
  },
});`,
    'a.yaml': `{ Workflow: A, Triggers: [{ New: Open }], Operations: [{ Tool: T, Locator: "module://careless" }],
  Steps: [{ ExecuteTool: S, Operations: [T] }], Output: { Value: { Field: S } } }`,
  }));
  expect(await run('run', 'a.yaml')).toMatchObject({ code: 0, stdout: 'fine\n' });
  const log = readFileSync(join(folder, '.stepwell/host.log'), 'utf8');
  expect(log).toContain('Refused [redacted]');
  expect(log).not.toContain('planted-secret');
});
