import { expect, test } from 'vitest';
import { check } from '../../src/language/index.ts';
import { builtins } from '../../src/plan/builtins/registry.ts';
import { pdf } from '../documents/samples.ts';
import { Reply, useStepwell } from '../support/stepwell.ts';
import { docx } from '../transforms/office-files.ts';

const sw = useStepwell();
const inline = (filename, bytes) => ({ $inline: { filename, base64: Buffer.from(bytes).toString('base64') } });
const note = inline('note.txt', 'Total 12');
const pages = { pages: [{ pageIndex: 0, text: 'Total 12' }] };
const schema = { type: 'object', properties: { total: { type: 'number' } } };
const labels = [
  { name: 'bill', description: 'A bill.' },
  { name: 'letter', description: 'A letter.' },
];
const start = { pageIndex: 0, heading: 'Total', confidence: 'high', notes: '' };
const echo = { Workflow: 'Echo', Triggers: ['New'], Steps: [], Output: { Value: { Field: 'Trigger' } } };

/** For each step type: its input, part of its output, and what a model replies. */
const table = {
  'transform.set': [{ fields: { a: 1 } }, { a: 1 }],
  'transform.remove': [{ input: { a: 1, b: 2 }, fields: ['a'] }, { b: 2 }],
  'transform.combine': [{ sources: [[1], [2]], target: 'all', mode: 'concat' }, { all: [1, 2] }],
  'transform.split': [{ input: 'a,b' }, ['a', 'b']],
  'transform.merge': [{ input: { a: 1 } }, { items: [1], count: 1 }],
  'transform.script': [{ inputs: { n: 2 }, function: 'function script(n: number): number[] { return [n * 2]; }' }, [4]],
  'transform.text-chunker': [{ input: 'Total 12', maxChars: 100 }, { chunks: [{ text: 'Total 12' }] }],
  'transform.regex-extract': [{ input: 'Total 12', fields: { total: { pattern: '(\\d+)' } } }, { total: '12' }],
  'transform.xlsx-to-json': [{ input: inline('a.csv', 'part,kind\nbolt,steel\n') }, { rows: [{ part: 'bolt' }] }],
  'transform.json-to-xlsx': [{ columns: [{ key: 'a' }], rows: [{ a: 1 }], filename: 'a.xlsx' }, { filename: 'a.xlsx' }],
  'transform.template': [
    { template: inline('form.docx', docx(['Dear {who}'])), data: { who: 'reader' } },
    { fileId: expect.any(String) },
  ],
  'action.http': [{ url: '$HTTP/echo?a=1' }, { status: 200, body: { a: '1' } }],
  'action.website-reader': [{ url: '$HTTP/page' }, { markdown: 'Total 12' }],
  'action.invoke-workflow': [{ workflow: 'Echo', input: { a: 1 } }, { a: 1 }],
  'ai.parse': [{ input: note }, { text: 'Total 12' }],
  'ai.parse-v2': [{ input: note }, { text: 'Total 12' }],
  'ai.extract': [{ input: 'Total 12', schema }, { total: 12 }, { total: 12 }],
  'ai.vision': [{ document: inline('a.pdf', pdf([{ lines: ['Total 12'] }])), schema }, { total: 12 }, { total: 12 }],
  'ai.classify': [
    { input: 'Total 12', labels },
    { label: 'bill' },
    { reason: 'A total.', label: 'bill', confidence: 'high' },
  ],
  'ai.classify-pages': [
    { input: pages, labels },
    { byLabel: { bill: [0] } },
    { pages: [{ pageIndex: 0, labels: ['bill'] }] },
  ],
  'ai.split': [
    { input: pages, sections: labels },
    { splits: [{ name: 'bill' }] },
    { starts: [{ ...start, name: 'bill' }], ends: [] },
  ],
  'ai.segment': [
    { input: pages, documentTypes: labels },
    { documents: [{ type: 'bill' }] },
    { starts: [{ ...start, type: 'bill' }] },
  ],
};

const calling = (type, Input) => ({
  Workflow: 'Embedding',
  Triggers: ['New'],
  Operations: [{ Tool: 'Step', Locator: `embedded://${type}` }],
  Steps: [{ ExecuteTool: 'It', Operations: ['Step'], Input }],
  Output: { Value: { Field: 'It' } },
});

test.each([...builtins.keys()].filter((name) => name.includes('.')))(
  '%s is a tool of a conversation workflow',
  async (type) => {
    const [input, output, json] = table[type];
    sw.model.replies({ json });
    sw.http.on('/page', new Reply(200, 'Total 12'));
    const callees = type === 'action.invoke-workflow' ? [echo] : [];
    const run = await sw.run(calling(type, input), { callees });
    expect(run.error ?? run.output).toMatchObject(output);
  },
);

test.each(['action.http', 'action.website-reader'])('%s as a tool times out after a minute', (type) => {
  const { plan } = check(JSON.stringify(calling(type, { url: 'https://example.com' })));
  expect(plan.operations.Step.timeoutMs).toBe(60_000);
});

test('a pipeline works on a model that refuses the default reply length, at no further round', async () => {
  const refusal = new Reply(400, { error: { message: 'max_tokens must be at most 8192' } });
  sw.model.replies(({ max_tokens }) => (max_tokens > 8192 ? refusal : { json: { total: 12 } }));
  const steps = [{ name: 'it', type: 'ai.extract', with: { input: 'Total 12', schema, model: 'mock/small' } }];
  const run = await sw.run({ name: 'small', steps, output: '{{ steps.it.output.total }}' });
  expect(run).toMatchObject({ output: 12, usage: { rounds: 1 } });
});

test.each([
  ['ai.parse', { llmModel: 'Visoin' }],
  ['ai.parse', { figureModel: 'Visoin' }],
  ['ai.parse-v2', { providers: { vision: 'Visoin' } }],
  ['ai.parse-v2', { enrichment: { figures: { provider: 'Visoin' } } }],
  ['ai.extract', { schema, groundingModel: 'Visoin' }],
])('the checker refuses the unknown model of %s with %j', async (type, settings) => {
  const steps = [{ name: 'it', type, with: { input: '{{ input.file }}', ...settings } }];
  const text = JSON.stringify({ name: 'models', inputs: [{ name: 'file', type: 'file' }], steps });
  const { diagnostics } = await sw.client.workflows.check({ file: 'models.yaml', text });
  expect(diagnostics).toMatchObject([{ code: 'unknown_model', message: expect.stringContaining('Visoin') }]);
});
