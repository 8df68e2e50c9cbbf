import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { Reply } from '../support/stepwell.ts';
import { useServed, workflows } from './served.ts';

const served = useServed({ server: { apiKey: 'api-key' } });
const client = new Client({ name: 'test', version: '1' });
const call = (name, given) => client.callTool({ name, arguments: given });

beforeAll(() => {
  const requestInit = { headers: { authorization: 'Bearer api-key' } };
  return client.connect(new StreamableHTTPClientTransport(new URL('/mcp', served.url), { requestInit }));
});
afterAll(() => client.close());

test('each trigger that the API may start is a tool with its schema', async () => {
  await served.stepwell.push(
    workflows.sheet.replace('name: sheet', 'name: by-hand').replace('type: api', 'type: manual'),
    workflows.approve.replace('Approve', 'Twice').replace('[New: Ask]', '[New: Ask, New: Other]'),
  );
  const tools = Object.fromEntries((await client.listTools()).tools.map((tool) => [tool.name, tool]));
  const names = Object.keys(tools).filter((name) => !name.startsWith('stepwell_'));
  expect(names.sort()).toEqual(['Approve', 'Chat', 'Echo', 'Twice', 'Twice__Other', 'sheet']);
  expect(tools.Echo).toMatchObject({
    description: 'Gives its request back.',
    inputSchema: { required: ['Count'], properties: { Count: { type: 'integer' } } },
  });
  expect(tools.sheet.inputSchema.properties.table.description).toContain('$inline');
});

test('a run is started, continued and read', async () => {
  const first = await call('Echo', { Count: 1 });
  expect(JSON.parse(first.content[0].text)).toMatchObject({ output: { Count: 1 }, continues: [{ name: 'Again' }] });
  const run = first.structuredContent.id;
  await call('stepwell_send', { run, input: { Count: 2 } });
  expect((await call('stepwell_read', { run })).structuredContent).toMatchObject({ turn: 2, output: { Count: 2 } });
});

test('a waiting run is answered, or cancelled', async () => {
  const { id: run, waits } = (await call('Approve', {})).structuredContent;
  expect(waits).toMatchObject([{ question: 'Go ahead?' }]);
  expect(await call('stepwell_answer', { run, value: {} })).toMatchObject({ isError: true });
  expect((await call('stepwell_answer', { run, value: { Approved: true } })).structuredContent.output).toEqual({
    Approved: true,
  });
  const other = (await call('Approve', {})).structuredContent.id;
  expect((await call('stepwell_cancel', { run: other })).structuredContent.status).toBe('cancelled');
});

test('a file goes inline', async () => {
  const table = { $inline: { filename: 'a.csv', base64: btoa('item,price\ntea,3\n') } };
  expect((await call('sheet', { table })).structuredContent.output.rows).toMatchObject([{ item: 'tea' }]);
});

test('a mistake or a failure is a result that a model can read', async () => {
  const said = (text) => ({ isError: true, content: [{ text: expect.stringContaining(text) }] });
  expect(await call('Echo', { Count: 'one' })).toMatchObject(said('Count must be integer'));
  expect(await call('stepwell_read', { id: 'x' })).toMatchObject(said('run is required'));
  served.stepwell.http.on('/send', new Reply(400));
  expect(await call('Echo', { Count: 1 })).toMatchObject(said('400'));
  await expect(call('Missing', {})).rejects.toThrow('no tool Missing');
});
