import { readFileSync } from 'node:fs';
import writeXlsxFile from 'write-excel-file/node';
import { range } from '../support/figures.mjs';
import { line, longFile } from './samples.mjs';

const example = (path) => ({
  filename: path.split('/').at(-1),
  bytes: readFileSync(new URL(`../../examples/${path}`, import.meta.url)),
});
const lines = (n) => range(n).map(line).join('\n');
const rows = (n) => range(n).map((id) => ({ id, item: `Item ${id}` }));
const keyed = (n) => Object.fromEntries(range(n).map((i) => [`key${i}`, i]));
const pages = (n) => ({ pages: range(n).map((pageIndex) => ({ pageIndex, text: lines(40) })) });
const upload = (filename, content) => ({ file: { filename, bytes: Buffer.from(content) } });
const set = (name) => ({ name, type: 'transform.set', with: { fields: { n: '{{ index }}' } } });
const labels = [
  { name: 'order', description: 'An order.' },
  { name: 'other', description: 'Anything else.' },
];
const schema = { type: 'object', required: ['supplier'], properties: { supplier: { type: 'string' } } };

/** In the form of `conversationKinds`. */
export function pipelineKinds(mock) {
  const pipeline = (step, output, request) => ({
    workflow: {
      name: 'kind',
      inputs: [
        { name: 'n', type: 'number' },
        { name: 'data', type: 'any', required: false },
        { name: 'file', type: 'file', required: false },
      ],
      steps: [{ name: 'it', ...step }],
      output,
    },
    ...request,
  });
  const passes = (large, step, loop = { type: 'control.foreach' }, files = undefined) => ({
    large,
    unit: 'passes',
    make: (n) =>
      pipeline(
        { ...loop, items: '{{ input.data }}', as: 'each', steps: [{ name: 'inner', ...step }] },
        '{{ steps.it.output.count }}',
        {
          input: { n, data: range(n) },
          files,
        },
      ),
  });
  /** One step on an input of size `n`. `output` counts what it gave, or is a condition on that. */
  const sized = (type, large, unit, settings, requestOf, output) => ({
    [type]: {
      large,
      unit,
      async make(n) {
        const { data, files } = await requestOf(n);
        const counted = output.if ? `{% if ${output.if} %}{{ input.n }}{% endif %}` : `{{ ${output} }}`;
        return pipeline({ type, with: settings }, counted.replaceAll('OUT', 'steps.it.output'), {
          input: { n, data },
          files,
        });
      },
    },
  });
  const from = (make) => (n) => ({ data: make(n) });
  const data = '{{ input.data }}';
  const input = { input: data };
  const file = '{{ input.file }}';
  const html = (n) => ({
    files: upload(
      'log.html',
      range(n)
        .map((i) => `<p>${line(i)}</p>`)
        .join(''),
    ),
  });
  const csv = (n) => ({
    files: upload('rows.csv', ['id,item', ...rows(n).map(({ id, item }) => `${id},${item}`)].join('\n')),
  });
  const template = async (n) => ({
    data: { rows: rows(n) },
    files: upload('template.xlsx', await writeXlsxFile([['{table:rows.id}', '{table:rows.item}']]).toBuffer()),
  });
  const script = {
    inputs: { rows: data },
    function: 'function script(rows: unknown[]): number { return rows.length; }',
  };
  const invoke = (execution) => ({
    type: 'action.invoke-workflow',
    with: { workflow: 'callee', input: { n: '{{ index }}' }, execution },
  });
  const invoice = { file: example('invoices/invoice.pdf') };
  const review = sized(
    'control.human_review',
    5000,
    'fields',
    { data, selection: { mode: 'all' } },
    from(keyed),
    'OUT.size',
  );
  return {
    'a long file': { large: 1000, unit: 'steps', make: (n) => ({ workflow: longFile(n) }) },
    'control.foreach and transform.set': passes(10_000, set('inner')),
    'control.parallel_map': passes(10_000, set('inner'), { type: 'control.parallel_map', concurrency: 50 }),
    // biome-ignore lint/suspicious/noThenProperty: the format's own key
    'control.if': passes(5000, { type: 'control.if', condition: 'index > 5', then: [set('one')], else: [set('two')] }),
    'control.switch': passes(5000, {
      type: 'control.switch',
      on: '{{ index }}',
      cases: [{ when: 1, steps: [set('one')] }],
      default: [set('two')],
    }),
    'control.parallel': passes(2000, {
      type: 'control.parallel',
      branches: ['one', 'two'].map((name) => ({ name: `with-${name}`, steps: [set(name)] })),
    }),
    'control.wait of 1 ms': passes(50, { type: 'control.wait', duration: 1 }),
    'control.fail, not taken': passes(5000, { type: 'control.fail', condition: 'index < 0', message: 'Never.' }),
    'control.human_review': { ...review['control.human_review'], answer: {} },
    'action.http': passes(100, { type: 'action.http', with: { url: `${mock.tools}/next?n={{ index }}` } }),
    'action.invoke-workflow, inline': passes(1000, invoke('inline')),
    'action.invoke-workflow, child': passes(30, invoke('child')),
    'transform.script, many': passes(100, { type: 'transform.script', with: script }),
    'ai.parse-v2, PDF': passes(30, { type: 'ai.parse-v2', with: { input: file } }, undefined, invoice),
    'ai.parse-v2, OCR': passes(3, { type: 'ai.parse-v2', with: { input: file } }, undefined, {
      file: example('deliveries/note.png'),
    }),
    'ai.vision': passes(20, { type: 'ai.vision', with: { document: file, schema } }, undefined, invoice),
    ...sized('transform.remove', 50_000, 'keys', { ...input, fields: ['other'] }, from(keyed), 'OUT.size'),
    ...sized(
      'transform.combine',
      50_000,
      'keys',
      { sources: [data, data], target: 'all', mode: 'deep' },
      from(keyed),
      'OUT.all.size',
    ),
    ...sized('transform.split', 50_000, 'lines', { ...input, by: '\n' }, from(lines), 'OUT.size'),
    ...sized('transform.merge', 50_000, 'keys', input, from(keyed), 'OUT.count'),
    ...sized('transform.script', 20_000, 'rows', script, from(rows), 'OUT'),
    ...sized('transform.text-chunker', 50_000, 'lines', { ...input, maxChars: 100_000 }, from(lines), {
      if: 'OUT.summary.truncated == false',
    }),
    ...sized(
      'transform.regex-extract',
      10_000,
      'matches',
      { ...input, fields: { ids: { pattern: 'Entry (\\d+)', max: 'all', select: 'all' } } },
      from(lines),
      'OUT.ids.size',
    ),
    ...sized('transform.template', 20_000, 'rows', { template: file, data }, template, { if: 'OUT.fileId' }),
    ...sized('transform.xlsx-to-json', 50_000, 'rows', { input: file }, csv, 'OUT.rows.size'),
    ...sized(
      'transform.json-to-xlsx',
      50_000,
      'rows',
      { columns: [{ key: 'id' }, { key: 'item' }], rows: data },
      from(rows),
      'OUT.sheets[0].rowCount',
    ),
    ...sized(
      'action.website-reader',
      5000,
      'paragraphs',
      { url: `${mock.tools}/article?n={{ input.n }}` },
      () => ({}),
      { if: 'OUT.markdown contains "pine"' },
    ),
    ...sized('ai.parse', 20_000, 'paragraphs', { input: file }, html, { if: 'OUT.text contains "pine"' }),
    ...sized('ai.parse-v2', 20_000, 'paragraphs', { input: file }, html, { if: 'OUT.text contains "pine"' }),
    ...sized('ai.extract', 10_000, 'lines', { ...input, schema }, from(lines), { if: 'OUT.supplier' }),
    ...sized('ai.classify', 10_000, 'lines', { ...input, labels }, from(lines), { if: 'OUT.label' }),
    ...sized('ai.classify-pages', 500, 'pages', { ...input, labels }, from(pages), 'OUT.pages.size'),
    ...sized('ai.split', 500, 'pages', { ...input, sections: labels }, from(pages), { if: 'OUT.splits.size > 0' }),
    ...sized(
      'ai.segment',
      500,
      'pages',
      { ...input, documentTypes: labels },
      from(pages),
      'OUT.documents[0].pages.size',
    ),
  };
}
