import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import readXlsxFile from 'read-excel-file/node';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { useStepwell } from '../support/stepwell.ts';

const pathOf = (name: string) => fileURLToPath(new URL(`../../examples/${name}`, import.meta.url));
const upload = (name: string) => ({ filename: name.split('/')[1], bytes: readFileSync(pathOf(name)) });

const stepwell = useStepwell({
  config: parse(readFileSync(pathOf('invoices/stepwell.yaml'), 'utf8')),
  files: { 'replies.yaml': readFileSync(pathOf('invoices/replies.yaml')) },
});

const runInvoice = (name: string) =>
  stepwell.runFile(pathOf('invoices/workflow.yaml'), { files: { invoice: upload(`invoices/${name}`) } });

async function sheetsOf(run) {
  const { bytes } = await stepwell.client.runs.get(run.id).file(run.files[0].fileId);
  return (await readXlsxFile(bytes)).map((sheet) => sheet.data.slice(1));
}

test('a sound invoice becomes a spreadsheet with no review', async () => {
  const run = await runInvoice('invoice.pdf');
  expect(run).toMatchObject({ status: 'completed', output: { number: 'HC-2041', total: 1328.4 } });
  expect(await sheetsOf(run)).toEqual([
    [['Harbour Crates Ltd', 'HC-2041', new Date('2026-03-04'), 221.4, 1328.4]],
    [
      ['Pine crate', 120, 1020],
      ['Pallet wrap', 6, 87],
    ],
  ]);
});

test('an invoice that does not add up waits, and the correction reaches the spreadsheet', async () => {
  const waiting = await runInvoice('wrong-total.pdf');
  const [{ question, input }] = waiting.waits;
  expect(question).toContain('add up to 408');
  expect(input.fields.filter((field) => field.needsReview)).toMatchObject([{ pointer: '/total', value: 480 }]);
  const [[invoice]] = await sheetsOf(await stepwell.answer(waiting, { edits: { '/total': 408 } }));
  expect(invoice.at(-1)).toBe(408);
});

test('a scanned delivery note is compared with its order, with no model', async () => {
  const files = { note: upload('deliveries/note.png'), order: upload('deliveries/order.csv') };
  const run = await stepwell.runFile(pathOf('deliveries/workflow.yaml'), { files });
  expect(run).toMatchObject({ status: 'completed', output: { note: '88214' }, usage: { rounds: 0 } });
  expect(await sheetsOf(run)).toEqual([
    [
      ['40358', 6, 4],
      ['51907', 200, 0],
    ],
  ]);
});
