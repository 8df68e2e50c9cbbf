import { existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { Processes } from './processes.ts';
import { workflows } from './served.ts';

const processes = new Processes();
const root = mkdtempSync(join(tmpdir(), 'stepwell-serve-'));
const [server, caller] = ['server', 'caller'].map((name) => join(root, name));
for (const folder of [server, caller]) mkdirSync(folder);

afterAll(() => {
  processes.killAll();
  rmSync(root, { recursive: true, force: true, maxRetries: 5 });
});

test('serve starts Temporal and its UI, takes commands by --url, and stops cleanly', { timeout: 240_000 }, async () => {
  writeFileSync(join(server, 'replies.yaml'), '- Text: Hello\n');
  const settings = 'Providers: { canned: { Kind: Scripted, Replies: replies.yaml } }\nModels: { Quick: [canned/a] }';
  writeFileSync(join(server, 'stepwell.yaml'), settings);
  writeFileSync(join(caller, 'approve.yaml'), workflows.approve);
  writeFileSync(join(caller, 'chat.yaml'), `${workflows.chat}    Model: Quick\n`);
  const env = { STEPWELL_API_KEY: 'key' };
  const served = await processes.start(server, ['serve'], env);
  const remote = async (...args) => {
    const { code, stdout } = await processes.spawn(caller, [...args, '--url', served.url, '--json'], env).ended;
    return [code, JSON.parse(stdout)];
  };

  const { Codec } = await (await fetch(`${served.uiUrl}/api/v1/settings`)).json();
  const headers = { origin: served.uiUrl, 'content-type': 'application/json' };
  expect((await fetch(`${Codec.Endpoint}/decode`, { method: 'POST', headers, body: '{"payloads":[]}' })).ok).toBe(true);

  expect(await remote('validate', 'chat.yaml')).toEqual([0, { diagnostics: [] }]);
  expect(await remote('run', 'chat.yaml', '--model', 'Quick', '--set', 'Prompt=Hi')).toMatchObject([
    0,
    { output: { Content: 'Hello' } },
  ]);
  await remote('push', 'approve.yaml');
  const [, { id }] = await remote('run', 'Approve', '--detach');
  expect(await remote('resume', id)).toMatchObject([3, { status: 'waiting' }]);
  expect(await remote('answer', id, '--value', '{"Approved":true}')).toMatchObject([0, { output: { Approved: true } }]);
  await fetch(`${served.url}/v1/workflows/Approve/runs`, {
    method: 'POST',
    headers: { authorization: 'Bearer key', 'content-type': 'application/json' },
    body: '{"id":"run_later","start":false}',
  });
  expect(await remote('run', 'Approve', '--id', 'run_later')).toMatchObject([
    2,
    { error: { message: expect.stringContaining('run_later has not been started') } },
  ]);
  expect(existsSync(join(caller, '.stepwell'))).toBe(false);

  const stream = await fetch(`${served.url}/v1/runs/${id}/events?follow=forever`, {
    headers: { accept: 'text/event-stream', authorization: 'Bearer key' },
  });
  expect((await served.stop()).code).toBe(0);
  expect(await stream.text()).toContain('turn.ended');
  await expect(fetch(served.uiUrl)).rejects.toThrow();
  expect(await remote('runs')).toMatchObject([1, { error: { code: 'unavailable' } }]);
});

test.each([
  [['serve', '--host', '0.0.0.0'], 'STEPWELL_API_KEY'],
  [['serve', '--no-worker'], 'TEMPORAL_ADDRESS'],
  [['worker'], 'TEMPORAL_ADDRESS'],
])('%j says what it lacks', async (args, lacking) => {
  const { code, stderr } = await processes.spawn(caller, args).ended;
  expect(stderr).toContain(lacking);
  expect(code).not.toBe(0);
});
