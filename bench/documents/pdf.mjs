// Times a 200-page PDF through a real workflow against unpdf alone. Run `npm run build` first.
// The goal: at most 1.5 times the library's time plus 200 ms, with the worker under 1 GB.
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { GlobalFonts, PDFDocument } from '@napi-rs/canvas';
import { extractText } from 'unpdf';
import { connect, createWorker, loadConfig } from '../../dist/index.js';
import { findTemporal } from '../../dist/worker/host/binary.js';
import { startServer } from '../../dist/worker/host/server.js';

const pages = 200;
const rounds = 7;
const text = `
name: read-pdf
inputs: [{ name: file, type: file }]
steps: [{ name: read, type: ai.parse-v2, with: { input: '{{ input.file }}' } }]
output: '{{ steps.read.output.text }}'
`;

/** Each round has a file of its own, so that the store never holds its bytes or its text already. */
function sample(round) {
  const document = new PDFDocument();
  for (let page = 0; page < pages; page++) {
    const pen = document.beginPage(612, 792);
    pen.font = '10px Sample';
    for (let line = 0; line < 50; line++) {
      pen.fillText(
        `Entry ${round}.${page}.${line}: pine crates and pallet wrap, delivered to the north dock`,
        50,
        50 + line * 14,
      );
      pen.fillText(`${page * line}.50`, 500, 50 + line * 14);
    }
    document.endPage();
  }
  return document.close();
}

async function timed(round, read) {
  const start = performance.now();
  const result = await read();
  const ms = performance.now() - start;
  if (!result.includes(`Entry ${round}.${pages - 1}.49`)) throw new Error('The last line was not read.');
  return ms;
}

const font = createRequire(import.meta.url).resolve('pdfjs-dist/standard_fonts/LiberationSans-Regular.ttf');
GlobalFonts.registerFromPath(font, 'Sample');
const folder = mkdtempSync(join(tmpdir(), 'stepwell-bench-'));
const server = await startServer({
  binary: await findTemporal({ env: process.env, onProgress: console.error }),
  folder,
});
writeFileSync(join(folder, 'stepwell.yaml'), `Temporal: { Address: "${server.address}" }`);
const config = loadConfig({ cwd: folder, env: {} });
const [client, worker] = await Promise.all([connect({ config }), createWorker({ config })]);
try {
  const workflow = await client.workflows.stage({ file: 'read-pdf.yaml', text });
  const times = { library: [], workflow: [] };
  for (let round = 0; round <= rounds; round++) {
    const bytes = sample(round);
    const alone = async () => (await extractText(new Uint8Array(bytes))).text.join('\n\n');
    const inWorkflow = async () => {
      const run = await (
        await client.runs.start(workflow, { files: { file: { filename: 'long.pdf', bytes } } })
      ).result();
      if (run.error) throw new Error(run.error.message);
      return run.output;
    };
    times.library.push(await timed(round, alone));
    times.workflow.push(await timed(round, inWorkflow));
  }
  const row = (pick) => {
    const [libraryMs, workflowMs] = [times.library, times.workflow].map((list) => Math.round(pick(list)));
    return {
      libraryMs,
      workflowMs,
      allowedMs: Math.round(1.5 * libraryMs + 200),
      ratio: Number((workflowMs / libraryMs).toFixed(2)),
    };
  };
  const median = row((list) => list.slice(1).sort((a, b) => a - b)[rounds >> 1]);
  console.table({ 'first run': row((list) => list[0]), [`median of ${rounds} more`]: median });
  const peakMb = Math.round(process.resourceUsage().maxRSS / 1024);
  console.log(`Peak memory of the worker, the client and unpdf together: ${peakMb} MB`);
  process.exitCode = median.workflowMs <= median.allowedMs && peakMb < 1024 ? 0 : 1;
} finally {
  await client.close();
  await worker.stop();
  await server.stop();
  rmSync(folder, { recursive: true, force: true });
}
