// One worker process against three, on Postgres, where each call takes 200 ms and a worker has 8 slots.
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { connect, loadConfig } from '../dist/index.js';
import { settled, sourceOf } from './support/deployment.mjs';
import { clock, figure, median, range, table, watchMachine } from './support/figures.mjs';
import { readOptions } from './support/options.mjs';
import { withServices } from './support/services.mjs';
import { startWorker } from './support/worker-process.mjs';

const usage = `Usage: npm run bench -- scaling [--quick] [--rounds N] [--tool-ms N]
Measures calls a second with one worker process and with three. --tool-ms is how long a call takes (200).`;
const options = readOptions(usage, { 'tool-ms': { type: 'string', default: '200' } });
const { quick, rounds = quick ? 1 : 3 } = options;
const toolMs = Number(options['tool-ms']);
const slots = 8;
const shapes = {
  Chain: {
    title: 'Chains of 10 calls',
    calls: 10,
    Steps: range(10).map((i) => ({ ExecuteTool: `Step${i}`, Operations: ['Slow'] })),
  },
  List: {
    title: 'Lists of 160 items, 16 at once',
    calls: 160,
    Steps: [{ ForEach: 'Items', Items: range(160), Concurrency: 16, Operations: ['Slow'] }],
  },
};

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

await withServices(async (services) => {
  const describeMachine = watchMachine();
  const [address, postgres, tool] = await Promise.all([services.temporal(), services.postgres(), startTool(services)]);
  const folder = services.folder();
  const settings = { Temporal: { Address: address }, Database: await postgres.newDatabase() };
  writeFileSync(join(folder, 'stepwell.yaml'), stringify(settings));
  const client = await connect({ config: loadConfig({ cwd: folder, env: {} }) });
  services.atEnd(client.close);
  const common = {
    Triggers: [{ New: 'Start' }],
    Operations: [{ Tool: 'Slow', Locator: tool.url, Method: 'GET' }],
    Output: { Value: 'done' },
  };
  await client.workflows.push(
    ...Object.entries(shapes).map(([Workflow, { Steps }]) => sourceOf({ Workflow, ...common, Steps })),
  );

  /** Calls a second, from the first start to the last result, for about `each` calls to a slot. */
  async function measure(name, workers, each) {
    const { calls } = shapes[name];
    const runs = Math.ceil((workers * slots * each) / calls);
    Object.assign(tool, { calls: 0, peak: 0 });
    const start = clock();
    await Promise.all(range(runs).map(() => settled(client.runs.start(name))));
    if (tool.calls !== runs * calls) throw new Error(`The tool got ${tool.calls} calls, not ${runs * calls}.`);
    return tool.calls / ((clock() - start) / 1000);
  }

  const rows = [];
  const alone = {};
  let started = 0;
  for (const workers of [1, 3]) {
    for (; started < workers; started++) await startWorker(services, folder, '--concurrency', slots);
    for (const [name, { title }] of Object.entries(shapes)) {
      await measure(name, workers, 20);
      const rates = [];
      for (const _ of range(rounds)) rates.push(await measure(name, workers, quick ? 20 : 60));
      const rate = median(rates);
      alone[name] ??= rate;
      const ceiling = (workers * slots * 1000) / toolMs;
      rows.push([title, workers, figure(rate), figure(ceiling), tool.peak, `${figure(rate / alone[name])}×`]);
    }
  }
  const head = ['Runs', 'Workers', 'Calls a second', 'With every slot busy', 'Most calls at once', 'Speed-up'];
  console.log(
    table(
      head,
      rows.sort(([a], [b]) => a.localeCompare(b)),
    ),
  );
  console.log(`\n${describeMachine()}`);
});
