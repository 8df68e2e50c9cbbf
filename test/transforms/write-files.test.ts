import mammoth from 'mammoth';
import readXlsxFile from 'read-excel-file/node';
import { describe, expect, it } from 'vitest';
import { docx, partOf, xlsx } from './office-files.ts';
import { useSteps } from './steps.ts';

const { deployment, step, mistakes } = useSteps();
const firstSheet = 'xl/worksheets/sheet1.xml';

describe('json-to-xlsx', () => {
  const write = (settings) => step('transform.json-to-xlsx', settings);

  it('writes typed columns on several sheets', async () => {
    const columns = [
      { key: 'id', header: 'No.', type: 'string' },
      { key: 'sum', type: 'number' },
      { key: 'paid', type: 'boolean' },
      { key: 'due', type: 'date' },
      { key: 'constructor' },
    ];
    const rows = [{ id: 7, sum: '-12.5', paid: 'true', due: '2027-01-31' }];
    const { output, file } = await write({
      filename: 'bills 1/27',
      sheets: [
        { name: 'A & B', columns, rows },
        { columns: [{ key: 'x' }], rows: [] },
      ],
    });
    expect(output).toMatchObject({
      filename: 'bills 1_27.xlsx',
      sheetCount: 2,
      sheets: [
        { name: 'A & B', rowCount: 1 },
        { name: 'Sheet2', rowCount: 0 },
      ],
    });
    expect(await readXlsxFile(file.bytes)).toEqual([
      {
        sheet: 'A & B',
        data: [
          ['No.', 'sum', 'paid', 'due', 'constructor'],
          ['7', -12.5, true, new Date('2027-01-31'), null],
        ],
      },
      { sheet: 'Sheet2', data: [['x']] },
    ]);
  });

  it('keeps any text as text', async () => {
    const rows = ['=SUM(A1)', '+1', '@x', '007', '<b>&', 'bell\u0007 _x000D_ 😀\r\n', 'constructor', '__proto__'].map(
      (text) => ({ text }),
    );
    const { file } = await write({ columns: [{ key: 'text' }], rows });
    expect(partOf(file.bytes, firstSheet)).not.toContain('<f');
    expect((await step('transform.xlsx-to-json', { input: '{{ input.file }}' }, file)).output).toEqual({ rows });
  });

  it.each([
    [{ key: 'v' }, { a: 1 }, 'rows[0].v of Sheet1 is an object'],
    [{ key: 'v', type: 'number' }, '1,5', 'not a number'],
    [{ key: 'v', type: 'date' }, '2027-02-30', 'not a date'],
    [{ key: 'v' }, 'x'.repeat(32_768), 'a cell holds 32767'],
  ])('fails on a value that %j cannot hold', async (column, v, message) => {
    expect((await write({ columns: [column], rows: [{ v }] })).error.message).toContain(message);
  });
});

describe('template', () => {
  const fill = (filename, bytes, settings) =>
    step('transform.template', { template: '{{ input.file }}', ...settings }, { filename, bytes });
  const paragraphs = async ({ bytes }) => (await mammoth.extractRawText({ buffer: bytes })).value.trim().split('\n\n');
  const highlighted = '<w:rPr><w:b/><w:highlight w:val="yellow"/></w:rPr><w:t xml:space="preserve">NOT FOUND</w:t>';

  it('fills a DOCX, and marks what is missing', async () => {
    const letter = docx([['For {cus', 'tomer.name}: {count} {toString}.'], '{#lines}', '{what} in {unit}', '{/lines}']);
    const data = { customer: { name: 'A & <B>' }, count: 0, unit: 'kg', lines: [{ what: '{count}' }, { what: 'tea' }] };
    const { file, warnings } = await fill('letter.docx', letter, { data, outputFilename: 'out' });
    expect(file.filename).toBe('out.docx');
    expect(await paragraphs(file)).toEqual(['For A & <B>: 0 NOT FOUND.', '{count} in kg', 'tea in kg']);
    expect(partOf(file.bytes, 'word/document.xml')).toContain(highlighted);
    expect(warnings).toEqual([expect.stringContaining('no value for toString')]);
  });

  it('takes another stand-in, unmarked', async () => {
    const { file } = await fill('a.docx', docx(['{a}!']), { data: {}, notFoundText: '<$&>', highlightNotFound: false });
    expect(await paragraphs(file)).toEqual(['<$&>!']);
    expect(partOf(file.bytes, 'word/document.xml')).not.toContain('highlight');
  });

  it.each([
    ['Dear {name', 'unclosed'],
    ['{@xml}', 'insert data as XML'],
  ])('fails on %s', async (text, message) => {
    const { error } = await fill('a.docx', docx([text]), { data: {} });
    expect(error).toMatchObject({ code: 'invalid_template', message: expect.stringContaining(message) });
  });

  const formula = (text) => ({ xml: `<f>${text}</f><v>0</v>` });
  const invoice = xlsx(
    [
      {
        name: 'My bill',
        rows: [
          ['Bill {id}', { value: '{due}', format: 'dd.mm.yyyy' }, '{paid}'],
          ['{table:lines.what}', null, '{table:lines.n}', formula('C2*$B$4+SUM(C$2:C2)')],
          [
            'Total',
            null,
            { xml: '<f t="shared" si="0" ref="C3:D3">SUM(C2:C2)</f>' },
            { xml: '<f t="shared" si="0"/>' },
          ],
          ['Rate', 2],
        ],
        after: '<mergeCells count="2"><mergeCell ref="A2:B2"/><mergeCell ref="A3:B3"/></mergeCells>',
      },
      { rows: [[], [], [formula(`'My bill'!D3+LOG10(A9)&amp;"C3"`)]] },
    ],
    { names: `<definedNames><definedName name="rate">'My bill'!$B$4</definedName></definedNames>` },
  );
  const formulasOf = (file, part) => [...partOf(file.bytes, part).matchAll(/<f>(.*?)<\/f>/g)].map(([, text]) => text);

  it('fills an XLSX, repeats rows, and keeps formulas and merges with their cells', async () => {
    const lines = [
      { what: '=1+1', n: 3 },
      { what: 'tea', n: -4 },
    ];
    const { file } = await fill('bill.xlsx', invoice, { data: { id: 7, due: '2027-01-31', paid: false, lines } });
    const [{ data }] = await readXlsxFile(file.bytes);
    expect(data.map((row) => row.slice(0, 3))).toEqual([
      ['Bill 7', new Date('2027-01-31'), false],
      ['=1+1', null, 3],
      ['tea', null, -4],
      ['Total', null, null],
      ['Rate', 2, null],
    ]);
    expect(formulasOf(file, firstSheet)).toEqual([
      'C2*$B$5+SUM(C$2:C2)',
      'C3*$B$5+SUM(C$2:C3)',
      'SUM(C2:C3)',
      'SUM(D2:D3)',
    ]);
    expect(formulasOf(file, 'xl/worksheets/sheet2.xml')).toEqual([`'My bill'!D4+LOG10(A9)&amp;&quot;C3&quot;`]);
    expect(partOf(file.bytes, firstSheet).match(/(?<=mergeCell ref=")[^"]+/g)).toEqual(['A2:B2', 'A3:B3', 'A4:B4']);
    expect(partOf(file.bytes, 'xl/workbook.xml')).toContain(`'My bill'!$B$5`);
  });

  it('leaves one blank row for an empty list', async () => {
    const { file, warnings } = await fill('bill.xlsx', invoice, { data: { id: 7, lines: [] } });
    const [{ data }] = await readXlsxFile(file.bytes);
    expect(data.map(([first]) => first)).toEqual(['Bill 7', null, 'Total', 'Rate']);
    expect(warnings).toEqual([expect.stringContaining('no value for due, paid')]);
  });

  it('takes a template from beside the workflow', async () => {
    deployment.write('forms/note.docx', docx(['Hello {who}']));
    const { file } = await step('transform.template', { template: 'forms/note.docx', data: { who: 'world' } });
    expect(file.filename).toBe('note.docx');
    expect(await paragraphs(file)).toEqual(['Hello world']);
  });

  it('refuses a stored template by name', async () => {
    expect(await mistakes('transform.template', { templateId: 'tmpl_1', data: {} })).toContain('templateId');
  });
});
