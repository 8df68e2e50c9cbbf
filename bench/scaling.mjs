// One worker process against three, on Postgres, where each call takes 200 ms and a worker has 8 slots.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { stringify } from 'yaml';
import { connect, loadConfig } from '../dist/index.js';
import { settled, sourceOf } from './support/deployment.mjs';
import { clock, figure, median, range, table, watchMachine } from './support/figures.mjs';
import { readOptions } from './support/options.mjs';
import { withServices } from './support/services.mjs';

const usage = `Usage: npm run bench -- scaling [--quick] [--rounds N] [--tool-ms N]
Measures calls a second with one worker process and with three. --tool-ms is how long a call takes (200).`;
const options = readOptions(usage, { 'tool-ms': { type: 'string', default: '200' } });
const { quick, rounds = quick ? 1 : 3 } = options;
const toolMs = Number(options['tool-ms']);
const slots = 8;
const steps = 10;
const main = fileURLToPath(new URL('../dist/cli/main.js', import.meta.url));

/** A tool that counts its calls, and how many it has in flight. */
async function startTool(services) {
  const tool = { calls: 0, inFlight: 0, peak: 0 };
  const server = createServer((request, response) => {
    request.resume();
    tool.calls++;
    tool.peak = Math.max(tool.peak, ++tool.inFlight);
    setTimeout(() => {
      tool.inFlight--;
      response.setHeader('content-type', 'application/json').end('{}');
    }, toolMs);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  services.atEnd(() => server.close().closeAllConnections());
  return Object.assign(tool, { url: `http://127.0.0.1:${server.address().port}` });
}

async function startWorker(services, cwd) {
  const args = [main, 'worker', '--concurrency', slots, '--port', 0];
  const child = spawn(process.execPath, args, { cwd, env: {}, stdio: ['ignore', 'ignore', 'pipe'] });
  services.atEnd(() => child.kill('SIGKILL'));
  const lines = createInterface({ input: child.stderr });
  await new Promise((resolve, reject) => {
    lines.on('line', (line) =>
      /"worker.started"/.test(line) ? resolve() : /"info"/.test(line) || console.error(line),
    );
    child.on('exit', () => reject(new Error('A worker ended as it started.')));
  });
}

await withServices(async (services) => {
  const describeMachine = watchMachine();
  const [address, postgres, tool] = await Promise.all([services.temporal(), services.postgres(), startTool(services)]);
  const folder = services.folder();
  const settings = { Temporal: { Address: address }, Database: await postgres.newDatabase() };
  writeFileSync(join(folder, 'stepwell.yaml'), stringify(settings));
  const client = await connect({ config: loadConfig({ cwd: folder, env: {} }) });
  services.atEnd(client.close);
  await client.workflows.push(
    sourceOf({
      Workflow: 'Chain',
      Triggers: [{ New: 'Start' }],
      Operations: [{ Tool: 'Slow', Locator: tool.url, Method: 'GET' }],
      Steps: range(steps).map((i) => ({ ExecuteTool: `Step${i}`, Operations: ['Slow'] })),
      Output: { Value: 'done' },
    }),
  );

  /** Calls a second, from the first start to the last result. */
  async function measure(runs) {
    Object.assign(tool, { calls: 0, peak: 0 });
    const start = clock();
    await Promise.all(range(runs).map(() => settled(client.runs.start('Chain'))));
    if (tool.calls !== runs * steps) throw new Error(`The tool got ${tool.calls} calls, not ${runs * steps}.`);
    return tool.calls / ((clock() - start) / 1000);
  }

  const rows = [];
  let started = 0;
  let alone;
  for (const workers of [1, 3]) {
    for (; started < workers; started++) await startWorker(services, folder);
    await measure(slots * workers);
    const rates = [];
    for (const _ of range(rounds)) rates.push(await measure(slots * workers * (quick ? 2 : 4)));
    alone ??= median(rates);
    const ceiling = (workers * slots * 1000) / toolMs;
    rows.push([workers, figure(median(rates)), figure(ceiling), tool.peak, `${figure(median(rates) / alone)}×`]);
  }
  console.log(table(['Workers', 'Calls a second', 'With every slot busy', 'Most calls at once', 'Speed-up'], rows));
  console.log(`\n${describeMachine()}`);
});
