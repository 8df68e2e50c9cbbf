import { describe, expect, it } from 'vitest';
import { readSheets } from '../../src/activities/documents/office/sheets.ts';
import { docx, xlsx, zip } from './office-files.ts';
import { useSteps } from './steps.ts';

const { step } = useSteps();
const read = (filename, bytes, settings) =>
  step('transform.xlsx-to-json', { input: '{{ input.file }}', ...settings }, { filename, bytes: Buffer.from(bytes) });
const csv = (text, settings) => read('stock.csv', text, settings);
const sheet = (rows, settings) => read('stock.xlsx', xlsx([{ rows }]), settings);

describe('CSV', () => {
  const stock = [
    { item: 'Crème, 5"', zip: '00420', price: 1200.5, sold: true },
    { item: 'Nails', zip: '31000', price: -3, sold: false },
  ];

  it.each([
    ['plain', 'item,zip,price,sold\n"Crème, 5""",00420,1200.5,true\nNails,31000,-3,false\n'],
    [
      'European, with a BOM',
      '\ufeffitem;zip;price;sold\r\nCrème, 5";00420;1.200,50;TRUE\r\nNails;31000;3-;FALSE\r\n;;;\r\n',
    ],
    [
      'tabs under a title',
      'Stock list\nAs of\t2027-01-02\n\nitem\tzip\tprice\tsold\nCrème, 5"\t00420\t1,200.50\ttrue\n\nNails\t31000\t(3)\tfalse',
    ],
    [
      'a named separator',
      'sep=|\n item | zip | price | sold\nCrème, 5" | 00420 | 1200.5 | true\nNails | 31000 | -3 | false',
    ],
  ])('reads %s', async (_, text) => {
    expect((await csv(text)).output).toEqual({ rows: stock });
  });

  it('gives every column a key of its own, and says so', async () => {
    const { output, warnings } = await csv('a,a,,a_2,__proto__\n1,2,3,4,5\n', { includeMetadata: true });
    expect(JSON.stringify(output.rows)).toBe('[{"a":1,"a_3":2,"C":3,"a_2":4,"__proto__":5}]');
    expect(output.diagnostics.map(({ code }) => code)).toEqual(['duplicate_header', 'blank_header']);
    expect(warnings).toHaveLength(2);
  });

  it('passes on a total and text among numbers, with warnings', async () => {
    const { output, warnings } = await csv('item,n\na,1\nb,n/a\nTotal,1\n');
    expect(output.rows.map(({ n }) => n)).toEqual([1, 'n/a', 1]);
    expect(warnings).toEqual([
      expect.stringContaining('Row 4 looks like a total'),
      expect.stringContaining('"n/a" in row 3'),
    ]);
  });

  it.each([
    ['decimalSeparator', 'a;b\n1,250;x\n', ',', [{ a: 1.25, b: 'x' }]],
    ['delimiter', 'a;b,c\nd;e,f\n', ';', [{ a: 'd', 'b,c': 'e,f' }]],
    ['encoding', Buffer.from('a\n\x80 \xe9\n', 'latin1'), 'windows-1252', [{ a: '€ é' }]],
    ['headerRow', 'a,,\n1,2,3\n', 1, [{ a: 1, B: 2, C: 3 }]],
  ])('asks for %s when it is in doubt', async (setting, text, value, rows) => {
    expect((await csv(text)).error.message).toMatch(new RegExp(`set ${setting}`, 'i'));
    expect((await csv(text, { [setting]: value })).output).toEqual({ rows });
  });

  it('refuses a row whose cells have slipped', async () => {
    expect((await csv('a,b,c\nBolt, Ltd,2,3\n')).error.message).toContain('Row 2 of stock.csv has 4 cells');
  });
});

describe('XLSX', () => {
  const cells = [
    [{ value: 1234.5, format: '#,##0.00' }, 1234.5, '1,234.50'],
    [{ value: 0.075, format: '0.0%' }, 0.075, '7.5%'],
    [{ value: 420, format: '00000' }, '00420', '00420'],
    [4006381333931, 4006381333931, '4006381333931'],
    [{ value: 46389, format: 'd mmm yyyy' }, '2027-01-02', '2 Jan 2027'],
    [{ value: 46389.75, format: 'dd.mm.yy hh:mm' }, '2027-01-02T18:00:00', '02.01.27 18:00'],
    [{ value: 1.5, format: '[h]:mm' }, '36:00:00', '36:00'],
    [{ xml: '<v>1</v>', type: 'b' }, true, 'TRUE'],
    [{ xml: '<f>1+1</f><v>5</v>' }, 5, '5'],
    [{ xml: '<v>#N/A</v>', type: 'e' }, '#N/A', '#N/A'],
    [
      { xml: '<is><r><t>a &amp;</t></r><r><t>&#x1F600;</t></r><rPh><t>x</t></rPh></is>', type: 'inlineStr' },
      'a &😀',
      'a &😀',
    ],
  ];

  it.each([
    ['raw', 1],
    ['displayed', 2],
  ])('gives %s values', async (valueMode, position) => {
    const { output } = await sheet([cells.map(([cell]) => cell)], { valueMode, headerRow: false });
    expect(Object.values(output.rows[0])).toEqual(cells.map((row) => row[position]));
  });

  it('counts dates from 1904 where the workbook does', async () => {
    const file = xlsx([{ rows: [['day'], [{ value: 44927, format: 'yyyy-mm-dd' }]] }], { date1904: true });
    expect((await read('mac.xlsx', file)).output.rows).toEqual([{ day: '2027-01-02' }]);
  });

  const book = xlsx([
    { name: 'Lookup', state: 'hidden', rows: [['k'], [1]] },
    {
      name: 'Q1',
      rows: [['Sales'], [], [null, 'Region', 2026, 'Note'], [null, 'North', 5], [], [null, 'South', 7, 'late']],
    },
  ]);

  it('takes the first visible sheet, and finds the header under a title', async () => {
    const { output } = await read('b.xlsx', book, { includeMetadata: true });
    expect(output.rows).toEqual([
      { Region: 'North', 2026: 5, Note: '' },
      { Region: 'South', 2026: 7, Note: 'late' },
    ]);
    expect(output.sheet).toMatchObject({ name: 'Q1', index: 1, headerRow: 3, rowCount: 2 });
  });

  it.each([
    [{ sheet: 0 }, [{ k: 1 }]],
    [{ sheet: 'q1', range: 'B3:C4' }, [{ Region: 'North', 2026: 5 }]],
    [{ range: 'C4', headerRow: false, blankRows: 'keep', blankCells: 'omit' }, [{ C: 5 }, {}, { C: 7, D: 'late' }]],
    [
      {
        columns: [
          { key: 'n', index: 2 },
          { key: 'why', header: 'note' },
        ],
        blankCells: 'null',
      },
      [
        { n: 5, why: null },
        { n: 7, why: 'late' },
      ],
    ],
  ])('follows %j', async (settings, rows) => {
    expect((await read('b.xlsx', book, settings)).output).toEqual({ rows });
  });

  it.each([
    [{ sheet: 'Q2' }, 'Lookup, Q1'],
    [{ columns: [{ key: 'Cost' }] }, 'no column "Cost"'],
    [{ limits: { maxRows: 1 } }, 'limits.maxRows'],
  ])('fails on %j', async (settings, message) => {
    expect((await read('b.xlsx', book, settings)).error.message).toContain(message);
  });

  it('gives every sheet as text for parsing', async () => {
    const [lookup, sales] = readSheets(book, 'book.xlsx');
    expect(lookup).toEqual({ name: 'Lookup', rows: [['k'], ['1']] });
    expect(sales.rows[2]).toEqual(['', 'North', '5', '']);
  });

  it('writes CSV in which no text is a formula and negative numbers are whole', async () => {
    const rows = [['=head'], ['=1+1'], ['@x'], ['-2+3'], ['+cmd'], [-4.5], ['-7'], ['a;=b "c"']];
    const { file } = await sheet(rows, { outputCsv: true });
    expect(file.filename).toBe('stock.csv');
    expect(String(file.bytes)).toBe(`\ufeff'=head\r\n'=1+1\r\n'@x\r\n'-2+3\r\n'+cmd\r\n-4.5\r\n-7\r\n"a;=b ""c"""\r\n`);
  });
});

describe('a file that cannot be read', () => {
  const good = xlsx([{ rows: [['a'], [1]] }]);
  const compound = Buffer.from('d0cf11e0a1b11ae1', 'hex');
  const declaring = (size) => {
    const bytes = zip({ 'big.xml': Buffer.alloc(1e6) });
    bytes.writeUInt32LE(size, bytes.lastIndexOf('PK\x01\x02') + 24);
    return bytes;
  };
  const farApart = Array.from({ length: 200 }, (_, i) => [{ xml: `</c><c r="XFD${i + 1}"><v>1</v>` }]);

  it.each([
    ['is empty', '', 'empty_file', 'is empty'],
    ['is cut short', good.subarray(0, good.length / 2), 'corrupt_file', 'cannot be unpacked'],
    ['is only named .xlsx', 'a,b', 'corrupt_file', 'not a DOCX or XLSX'],
    ['has a broken sheet', xlsx([{ rows: [[{ xml: '<v>1' }]] }]), 'corrupt_file', 'XML'],
    [
      'has a password',
      Buffer.concat([compound, Buffer.from('EncryptedPackage', 'utf16le')]),
      'encrypted_file',
      'password',
    ],
    ['is an old .xls', compound, 'unsupported_file', '.xls'],
    ['is a Word file', docx(['hello']), 'unsupported_file', 'not an XLSX workbook'],
    ['unpacks to too much', declaring(2 ** 30), 'file_too_large', '1024 MB'],
    ['understates its size', declaring(10), 'corrupt_file', 'cannot be unpacked'],
    ['spans too many cells', xlsx([{ rows: farApart }]), 'file_too_large', 'cells'],
  ])('fails when it %s', async (_, bytes, code, message) => {
    expect((await read('in.xlsx', bytes)).error).toMatchObject({ code, message: expect.stringContaining(message) });
  });
});
