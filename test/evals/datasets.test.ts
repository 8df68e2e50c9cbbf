import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import AdmZip from 'adm-zip';
import { expect, test } from 'vitest';
import { readDataset } from '../../src/evals/datasets/source.ts';
import { useStepwell } from '../support/stepwell.ts';
import { datasetOf, detailsOf, echo, echoes, evaluate } from './lab.ts';

const sw = useStepwell();

function zipOf(files, change = (_entry) => {}) {
  const zip = new AdmZip();
  for (const [index, [path, content]] of Object.entries(files).entries()) {
    const entry = zip.addFile(`${index}`, Buffer.from(content));
    entry.entryName = path;
    change(entry);
  }
  return zip.toBuffer();
}

/** Rewrites the size that each file of a ZIP claims to unpack to. */
function claiming(size, zip) {
  for (let at = zip.indexOf('PK\x01\x02'); at >= 0; at = zip.indexOf('PK\x01\x02', at + 4))
    zip.writeUInt32LE(size, at + 24);
  return zip;
}

const sound = { 'examples/a/input.json': '{}' };
const eleven = Object.fromEntries(Array.from({ length: 11 }, (_, i) => [`examples/e${i}/input.json`, '{}']));

test.each([
  ['a path that climbs', zipOf({ ...sound, 'examples/a/../../../x': '' }), /could lead out/],
  ['an absolute path', zipOf({ ...sound, '/x': '' }), /could lead out/],
  ['a drive', zipOf({ ...sound, 'C:\\x': '' }), /could lead out/],
  ['a link', zipOf(sound, (entry) => (entry.attr = (0o120777 << 16) >>> 0)), /holds a link/],
  ['a large file', claiming(2 ** 30, zipOf(sound)), /1024 MB; the limit is 100 MB/],
  ['a large total', claiming(100 * 2 ** 20, zipOf(eleven)), /1100 MB; the limit is 1024 MB/],
  ['a size that is a lie', claiming(10, zipOf({ 'examples/a/input.json': ' '.repeat(1e6) })), /cannot be unpacked/],
  [
    'a size of nothing that is a lie',
    claiming(0, zipOf({ 'examples/a/input.json': ' '.repeat(1e6) })),
    /cannot be unpacked/,
  ],
  ['a manifest', zipOf({ ...sound, 'manifest.json': '{}' }), /manifest\.json/],
  ['no examples', zipOf({ 'input.json': '{}' }), /has no examples/],
  ['no ZIP at all', Buffer.from('name,value'), /cannot be unpacked as a ZIP/],
])('a ZIP with %s is refused', async (_, zip, message) => {
  await expect(sw.client.datasets.upload(zip)).rejects.toMatchObject({
    code: 'invalid_input',
    message: expect.stringMatching(message),
  });
});

test('a folder and the ZIPs that people make of it are one dataset, and a link in a folder is refused', async () => {
  const folder = datasetOf(sw, { a: { input: {}, '.DS_Store': 'x' } });
  const zips = [
    sound,
    { 'dataset\\examples\\a\\input.json': '{}' },
    { './p/dataset/examples/a/input.json': '{}', '__MACOSX/examples/a/._input.json': '' },
  ];
  const stored = await Promise.all(
    [folder, ...zips.map((files) => zipOf(files))].map((one) => sw.client.datasets.upload(one)),
  );
  expect(new Set(stored.map(({ id }) => id)).size).toBe(1);
  symlinkSync(sw.write('outside.txt', 'private'), join(folder, 'examples/a/meta.json'));
  await expect(sw.client.datasets.upload(folder)).rejects.toThrow('holds a link, examples/a/meta.json');
});

test('each broken example is named with its cause, and the others run', async () => {
  const broken = {
    'not-json': [{ 'input.json': '{"value": }' }, 'input.json is not JSON'],
    latin: [{ 'input.json': Buffer.from('{"value":"é"}', 'latin1') }, 'not UTF-8'],
    'no-input': [{ expected: {} }, 'no input.json'],
    Capital: [echoes(1), 'small letters'],
    misnamed: [{ input: { value: 1 }, 'Expected.json': '{}' }, 'Did you mean expected.json'],
    climbs: [{ input: { value: { $file: 'input/../../x' } } }, 'must be a path under input/'],
    missing: [{ input: { value: { $file: 'input/a.txt' } } }, 'input/a.txt is missing'],
    unused: [{ ...echoes(1), 'input/a.txt': 'a' }, 'does not use input/a.txt'],
    typo: [{ ...echoes(1), meta: { mock: {} } }, 'mock is not a known field'],
    'no-such-step': [{ ...echoes(1), meta: { mocks: { kep: 1 } } }, 'Did you mean keep'],
    'empty-error': [{ input: { value: 1 }, expected: { $error: {} } }, '$error is not valid'],
    'bad-input': [{ input: {}, expected: {} }, 'value is required'],
    'expects-nothing': [{ input: { value: 1 } }, 'Nothing could score it'],
  };
  const windows = {
    'input.json': '\uFEFF{\r\n"value": "é"\r\n}\r\n',
    'expected.json': '\uFEFF{"value":"é"}\r\n',
    meta: { rowOrder: 1 },
  };
  const examples = Object.fromEntries(Object.entries(broken).map(([name, [files]]) => [name, files]));
  const { by, examples: results, ...totals } = await evaluate(sw, echo, { ...examples, windows });
  for (const [name, [, cause]] of Object.entries(broken)) {
    expect(by[name]).toMatchObject({ passed: false, score: null, error: expect.stringContaining(cause) });
  }
  expect(results[0]).toMatchObject({ name: 'windows', passed: true });
  expect(totals).toMatchObject({ passed: false, failed: 13, score: expect.closeTo(1 / 14) });
});

const sheet = `
name: sheet
inputs: [{ name: table, type: file }]
steps:
  - { name: read, type: transform.xlsx-to-json, with: { input: '{{ input.table }}', outputCsv: true } }
  - { name: empty, type: control.fail, condition: '{{ steps.read.output.rows.size == 0 }}', message: The table is empty., statusCode: 400 }
output: { rows: '{{ steps.read.output.rows }}', csv: '{{ steps.read.output.fileId }}' }
`;

test('examples have files and expected errors, in both layouts, and a run can become one', async () => {
  const table = (text) => ({ input: { table: { $file: 'input/t.csv' } }, 'input/t.csv': text });
  const upload = (text) => ({ files: { table: { filename: 't.csv', bytes: Buffer.from(text) } } });
  const [run, rejected] = await Promise.all([sw.run(sheet, upload('a\nx\n')), sw.run(sheet, upload('a\n'))]);
  const { bytes } = await sw.client.runs.get(run.id).file(run.output.csv);
  const saved = async ({ id }) =>
    Object.fromEntries(
      Array.from(readDataset(await sw.client.datasets.fromRun(id, 'x')), ([path, content]) => [path.slice(2), content]),
    );
  const withFile = { expected: { csv: { $file: 'expected/out.csv' } }, 'expected/out.csv': bytes };
  const older = { 'input/arguments.json': '{}', 'input/table/t.csv': 'a\nx\n' };
  const { by } = await evaluate(sw, sheet, {
    'same-file': { ...table('a\nx\n'), ...withFile },
    'other-file': { ...table('a\ny\n'), ...withFile },
    'other-error': { ...table('a\n'), expected: { $error: { code: 422, messageContains: 'Empty', step: 'read' } } },
    'no-error': { ...table('a\nx\n'), expected: { $error: { code: 400 } } },
    crash: {
      input: { table: { $file: 'input/t.xlsx' } },
      'input/t.xlsx': 'PK\x03\x04',
      expected: { $error: { step: 'read' } },
    },
    unexpected: { ...table('a\n'), expected: { rows: [] } },
    older: { ...older, 'expected/output.json': '{"rows":[{"a":"x"}]}' },
    'older-error': { ...older, 'input/table/t.csv': 'a\n', 'expected/error.json': '{"code":400}' },
    saved: await saved(run),
    'saved-error': await saved(rejected),
  });
  const passed = Object.keys(by).filter((name) => by[name].passed);
  expect(passed).toEqual(['older', 'older-error', 'same-file', 'saved', 'saved-error']);
  expect(detailsOf(by['other-file'])).toEqual(['csv is not the same file as expected/out.csv']);
  expect(detailsOf(by['other-error'])).toHaveLength(3);
  expect(detailsOf(by.crash)[0]).toContain('failed in another way');
  expect(by.unexpected).toMatchObject({ score: 0, error: 'empty: The table is empty. [workflow_rejected]' });
});
