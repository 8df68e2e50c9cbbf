import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { resolve } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { describeTool, runTool, Toolbox } from '../../src/activities/tools/run.ts';
import { configOf, contextOf, failureOf, stoppedUrl } from './loopback.ts';

const everything = resolve('node_modules/@modelcontextprotocol/server-everything/dist/index.js');

function open(server, env = {}) {
  const config = configOf({ McpServers: { main: server } }, env);
  const tools = new Toolbox(config);
  onTestFinished(() => tools.close());
  const locator = (tool) => ({ kind: 'mcp', server: 'main', tool });
  return {
    tools,
    describe: (tool) => describeTool(locator(tool), tools),
    call: (tool, input = {}, overrides = {}) => runTool(locator(tool), input, contextOf(config, overrides), tools),
  };
}

test('describes and calls the tools of a stdio server', async () => {
  const { describe, call } = open({ Command: process.execPath, Args: [everything, 'stdio'] });
  expect(await describe('get-sum')).toMatchObject({ idempotent: true, schema: { required: ['a', 'b'] } });
  expect(await call('echo', { message: 'hi' })).toBe('Echo: hi');
  expect(await call('get-structured-content', { location: 'Chicago' })).toHaveProperty('temperature');
  expect(await call('get-tiny-image')).toContainEqual(expect.objectContaining({ filename: 'image.png' }));
  expect(await failureOf(call('get-sum', { a: 'one' }))).toMatchObject({ code: 'tool_error', retryable: false });
  expect(await failureOf(call('nope'))).toMatchObject({
    delivery: 'unsent',
    message: expect.stringContaining('It has: echo'),
  });
  const slow = call(
    'trigger-long-running-operation',
    { duration: 0.5, steps: 1 },
    { signal: AbortSignal.timeout(100) },
  );
  expect((await failureOf(slow)).delivery).toBe('unknown');
});

test('reads every page of tools, shares one process, replaces it when it dies and leaves none', async () => {
  const server = {
    Command: process.execPath,
    Args: [resolve('test/tools/fixtures/paged-server.mjs')],
    Env: { PASS: { Secret: 'PASS' } },
  };
  const { call, describe, tools } = open(server, { PASS: 'opensesame' });
  const [first, second] = await Promise.all([call('pid'), call('pid')]);
  expect(second).toEqual(first);
  expect((await describe('crash')).idempotent).toBe(false);
  expect(await failureOf(call('refuse'))).toEqual({
    code: 'tool_error',
    message: 'main/refuse failed: Out of stock.',
    retryable: true,
  });
  expect(await failureOf(call('crash'))).toMatchObject({
    delivery: 'unknown',
    message: expect.stringContaining('Crashed holding [redacted]'),
  });
  const { pid } = await call('pid');
  expect(pid).not.toBe(first.pid);
  await tools.close();
  expect(() => process.kill(pid, 0)).toThrow('ESRCH');
});

test('names a command that does not exist', async () => {
  expect(await failureOf(open({ Command: 'no-such-mcp-server' }).call('echo'))).toMatchObject({
    message: 'Could not connect to the MCP server main: the command no-such-mcp-server was not found.',
    delivery: 'unsent',
    retryable: false,
  });
});

test('an HTTP server that dies fails the call in flight, and is used again when it is back', async () => {
  const url = await stoppedUrl();
  const start = async () => {
    const child = spawn(process.execPath, [everything, 'streamableHttp'], { env: { PORT: new URL(url).port } });
    onTestFinished(() => void child.kill());
    await once(child.stderr, 'data');
    return child;
  };
  const { call } = open({ Url: `${url}/mcp` });
  const child = await start();
  expect(await call('echo', { message: 'one' })).toBe('Echo: one');
  const slow = failureOf(call('trigger-long-running-operation', { duration: 50, steps: 1 }));
  await call('echo', { message: 'two' });
  child.kill('SIGKILL');
  await once(child, 'exit');
  expect((await slow).delivery).toBe('unknown');
  expect(await failureOf(call('echo', { message: 'three' }))).toMatchObject({ delivery: 'unsent', retryable: true });
  await start();
  expect(await call('echo', { message: 'four' })).toBe('Echo: four');
});
