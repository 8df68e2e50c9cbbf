import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { defineTool } from '../../src/plan/define-tool.ts';
import { Reply, useStepwell } from '../support/stepwell.ts';

const token = 'tok_5ecret/Value+42';
const html = { 'content-type': 'text/html' };

const tools = `
import { defineTool } from 'stepwell';

interface Line { sku: string; count: number }

export const reserve = defineTool({
  description: 'Reserves stock.',
  input: { type: 'object', properties: { sku: { type: 'string' }, count: { type: 'integer', default: 1 } }, required: ['sku'] },
  run: (line: Line, { runId, idempotencyKey, secret }) => ({ ...line, runId, idempotencyKey, token: secret('TOKEN'), on: new Date(0) }),
});

export const refuse = defineTool({
  idempotent: true,
  run: (_, { secret }) => {
    throw Object.assign(new Error('No account for ' + secret('TOKEN')), { status: 404 });
  },
});
`;

const stepwell = useStepwell({
  env: { TOKEN: token },
  files: { 'tools.ts': tools },
  config: {
    Secrets: ['TOKEN'],
    Tools: './tools.ts',
  },
  worker: { tools: [defineTool({ name: 'double', run: ({ n }) => n * 2 })] },
});

const calling = (Locator, Input = {}) => ({
  Workflow: 'Calling',
  Triggers: [{ New: 'Start' }],
  Operations: [{ Tool: 'Target', Locator }],
  Steps: [{ ExecuteTool: 'Call', Operations: ['Target'], Input }],
  Output: { Value: { Field: 'Call' } },
});

const summarizePage = `
Workflow: SummarizePage
Triggers:
  - New: Ask
Instructions: Use the page to answer.
Operations:
  - Tool: Fetch
    Locator: embedded://fetchPage
Steps:
  - ExecuteTool: Read
    Operations: [Fetch]
    Input:
      url: { Field: Trigger.Url }
  - DeliverResults
`;

test('a fetched page reaches the model as fenced Markdown, if its host is allowed', async () => {
  stepwell.http.on('/tides', new Reply(200, readFileSync('test/tools/fixtures/tides.html'), html));
  stepwell.model.replies('On Monday.');
  const input = { Prompt: 'When is the water high?', Url: `${stepwell.http.url}/tides` };
  expect(await stepwell.run(summarizePage, { input })).toMatchObject({
    status: 'failed',
    error: { code: 'blocked_host' },
  });
  expect(stepwell.http.requests).toEqual([]);

  const run = await stepwell.run(summarizePage, { input, allowHosts: ['127.0.0.1'] });
  expect(run).toMatchObject({ status: 'completed', output: { Content: 'On Monday.' } });
  const [{ last }] = stepwell.model.requests;
  expect(last).toMatch(/<workflow-data label=.*>\n# Spring tides\n.*\| Monday \| 5\.4 m \|\n<\/workflow-data>$/s);
  expect(last).not.toMatch(/Subscribe|cookies/);
});

test('a module tool gets its defaults and context; one passed to the worker runs too', async () => {
  const run = await stepwell.run(calling('module://reserve', { sku: 'A-1' }));
  expect(run.output).toEqual({
    sku: 'A-1',
    count: 1,
    runId: run.id,
    idempotencyKey: expect.any(String),
    token: '[redacted]',
    on: '1970-01-01T00:00:00.000Z',
  });
  expect((await stepwell.run(calling('module://double', { n: 21 }))).output).toBe(42);
});

test.each([
  ['module://reserve', /sku is required/],
  ['module://refuse', /refuse failed: No account for \[redacted\]/],
  ['module://missing', /no module tool named missing.*reserve/],
])('%s fails with its cause', async (locator, message) => {
  expect(await stepwell.run(calling(locator))).toMatchObject({
    status: 'failed',
    error: { message: expect.stringMatching(message) },
  });
});

test('memory is written, searched and forgotten', async () => {
  const step = (name, operation, Input) => ({ ExecuteTool: name, Operations: [operation], Input });
  const run = await stepwell.run({
    Workflow: 'Remembering',
    Triggers: [{ New: 'Start' }],
    Operations: ['write', 'read', 'forget'].map((verb) => ({ Tool: verb, Locator: `embedded://${verb}Memory` })),
    Steps: [
      step('Write', 'write', { key: 'drink', text: 'Prefers green tea.' }),
      step('Before', 'read', { query: 'tea' }),
      step('Forget', 'forget', { key: 'drink' }),
      step('After', 'read', { query: 'tea' }),
    ],
    Output: { Value: [{ Field: 'Before' }, { Field: 'Forget.forgotten' }, { Field: 'After.Entries' }] },
  });
  expect(run.output).toEqual([{ Closed: false, Entries: [{ key: 'drink', text: 'Prefers green tea.' }] }, true, []]);
  expect(run.usage.memoryProbes).toBe(2);
});

test.each([
  ['a built-in', (url) => ['embedded://fetchPage', { url }]],
  ['an HTTP tool', (url) => [url, {}]],
])('a timeout of %s names the address, without its query', async (_, target) => {
  stepwell.http.on('/silent', () => new Promise(() => {}));
  const [Locator, Input] = target(`${stepwell.http.url}/silent?key=hidden`);
  const Operations = [{ Tool: 'Target', Locator, Timeout: '100ms', Idempotent: true }];
  const { error } = await stepwell.run({ ...calling(Locator, Input), Operations });
  expect(error.message).toContain(
    `The call to ${stepwell.http.url}/silent did not finish within its timeout of 100ms.`,
  );
});
