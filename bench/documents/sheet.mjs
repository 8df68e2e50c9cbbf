// Times a 50,000-row sheet in read-excel-file alone, in the step's function, and in a whole run.
// After `npm run build`: node bench/documents/sheet.mjs
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import readXlsxFile from 'read-excel-file/node';
import writeXlsxFile from 'write-excel-file/node';
import { xlsxToJson } from '../../dist/activities/builtins/transforms/steps.js';
import { loadConfig } from '../../dist/config/load.js';

const rowCount = 50_000;
const rounds = 5;
const workflow = `
name: sheet
inputs: [{ name: file, type: file }]
steps:
  - { name: read, type: transform.xlsx-to-json, with: { input: '{{ input.file }}' } }
output: { rows: '{{ steps.read.output.rows | size }}' }
`;

const row = (_, i) => [
  i,
  `Item ${i}`,
  `Group ${i % 20}`,
  i * 1.25,
  { value: new Date(Date.UTC(2026, 0, 1 + (i % 365))), format: 'yyyy-mm-dd' },
  i % 2 === 0,
];
const header = ['id', 'item', 'group', 'price', 'day', 'sold'];
const bytes = await writeXlsxFile([header, ...Array.from({ length: rowCount }, row)]).toBuffer();
const file = { filename: 'sheet.xlsx', bytes };

async function timed(count) {
  const start = performance.now();
  const rows = await count();
  if (rows !== rowCount) throw new Error(`Read ${rows} rows.`);
  return performance.now() - start;
}

/** Takes turns with the library, so that both meet the same load. The first round warms up. */
async function compare(label, count) {
  const times = { library: [], ours: [] };
  for (let round = 0; round <= rounds; round++) {
    times.library.push(await timed(async () => (await readXlsxFile(bytes))[0].data.length - 1));
    times.ours.push(await timed(count));
  }
  const median = (all) => Math.round(all.slice(1).sort((a, b) => a - b)[rounds >> 1]);
  const [library, ours] = [median(times.library), median(times.ours)];
  const allowed = Math.round(library * 1.5 + 200);
  console.log(
    `${label}: ${ours} ms, library ${library} ms, ratio ${(ours / library).toFixed(2)}, allowed ${allowed} ms`,
  );
  if (ours > allowed) process.exitCode = 1;
}

await compare('step', async () => {
  const settings = { input: 'file', valueMode: 'raw', blankCells: 'empty-string' };
  const context = { signal: new AbortController().signal, files: { read: async () => file }, warn: console.warn };
  return (await xlsxToJson(settings, context)).rows.length;
});

const { connect } = await import('../../dist/evals/connect.js');
const cwd = await mkdtemp(join(tmpdir(), 'stepwell-sheet-'));
const stepwell = await connect({ config: loadConfig({ cwd }) });
try {
  await stepwell.workflows.push({ file: 'sheet.yaml', text: workflow });
  await compare('run', async () => {
    const { output, error } = await (await stepwell.runs.start('sheet', { files: { file } })).result();
    if (error) throw new Error(error.message);
    return output.rows;
  });
} finally {
  await stepwell.close();
  await rm(cwd, { recursive: true, force: true });
}
