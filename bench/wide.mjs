// Times every step kind and every client, command-line and HTTP operation, small and large, and prints the worst first.
import assert from 'node:assert/strict';
import { openDeployment, sourceOf } from './support/deployment.mjs';
import { figure, median, table, timed, watchMachine } from './support/figures.mjs';
import { pick, readOptions } from './support/options.mjs';
import { withServices } from './support/services.mjs';
import { conversationKinds } from './wide/conversation-kinds.mjs';
import { evaluationsOf } from './wide/evaluations.mjs';
import { operationsOf } from './wide/operations.mjs';
import { pipelineKinds } from './wide/pipeline-kinds.mjs';
import { callee } from './wide/samples.mjs';
import { openSite } from './wide/site.mjs';

const limitMs = 120_000;
const enoughMs = 2000;
const allAreas = ['step', 'client', 'cli', 'http'];

const options = readOptions(
  `npm run bench -- wide [OPTIONS]

  --areas A,B   ${allAreas.join(', ')}.
  --match A,B   Only the step kinds and operations with one of these in their names.
  --rounds N    Exactly N samples of each. By default 3, or fewer once they add up to ${enoughMs / 1000} s.
  --quick       A fiftieth of the large sizes and one sample, to check the results.
  --postgres    The store is Postgres, not SQLite.

The exit code is 1 if anything fails or gives a wrong result.`,
  { areas: { type: 'string' }, match: { type: 'string', default: '' }, postgres: { type: 'boolean' } },
);
const areas = pick(allAreas, options.areas);
const rounds = options.rounds ?? (options.quick ? 1 : 3);
const matches = ([name]) =>
  options.match
    .toLowerCase()
    .split(',')
    .some((part) => name.toLowerCase().includes(part));
const scaled = (size) => Math.ceil(options.quick ? size / 50 : size);
const small = { runs: 10, steps: 2, events: 10, workflows: 2, examples: 1, bytes: 1000 };
const large = Object.fromEntries(
  Object.entries({ runs: 100_000, steps: 1000, events: 100_000, workflows: 200, examples: 200, bytes: 20_000_000 }).map(
    ([name, size]) => [name, scaled(size)],
  ),
);
const rows = [];

/** The median of `sample`, which gives a time. */
async function typical(sample) {
  const times = [];
  const hasEnough = () => !options.rounds && times.reduce((sum, ms) => sum + ms, 0) >= enoughMs;
  while (times.length < rounds && !hasEnough()) times.push(await sample());
  return median(times);
}

async function addRow(area, name, size, measure) {
  const row = { area, name, size };
  try {
    Object.assign(row, await measure());
  } catch (error) {
    row.note = `**failed:** ${error.message.slice(0, 400)}`;
    process.exitCode = 1;
  }
  console.error(`${area}: ${name}: ${row.largeMs === undefined ? row.note : `${figure(row.largeMs)} ms`}`);
  rows.push(row);
}

async function timeKind(client, mock, { make, answer }, n) {
  const { workflow, ...request } = await make(n);
  const staged = await client.workflows.stage(sourceOf(workflow));
  return typical(async () => {
    await mock.reset();
    const signal = AbortSignal.timeout(limitMs);
    let handle;
    const { ms, value: run } = await timed(async () => {
      handle = await client.runs.start(staged, { ...request, allowHosts: [new URL(mock.urls.tools).host] });
      for (;;) {
        const run = await handle.result({ signal });
        if (run.status !== 'waiting' || answer === undefined) return run;
        await handle.answer(answer);
      }
    }).finally(() => handle?.cancel());
    assert.equal(run.status, 'completed', run.error?.message);
    assert.equal(Number(run.output), n);
    return ms;
  });
}

async function timeSteps({ client }, mock) {
  await client.workflows.push(sourceOf(callee));
  for (const [name, kind] of Object.entries({ ...conversationKinds(mock.urls), ...pipelineKinds(mock.urls) }).filter(
    matches,
  )) {
    const n = scaled(kind.large);
    await addRow('step', name, `${figure(n)} ${kind.unit}`, async () => {
      const time = (size) => timeKind(client, mock, kind, size);
      // The first run of a kind loads its code.
      await time(1);
      const [smallMs, tenthMs, largeMs] = [await time(1), await time(Math.ceil(n / 10)), await time(n)];
      const growth = largeMs / tenthMs;
      const note = `${figure(largeMs / n)} ms each${growth > 13 ? `; **superlinear:** ${figure(growth)} times a tenth's time` : ''}`;
      return { smallMs, largeMs, note };
    });
  }
}

async function timeOperations(sites) {
  const [onSmall, onLarge] = sites.map((site) => ({ ...operationsOf(site), ...evaluationsOf(site) }));
  for (const [name, { grows }] of Object.entries(onLarge).filter(matches)) {
    for (const area of areas.filter((candidate) => onLarge[name][candidate])) {
      const time = async (site, operation) => {
        if (area === 'http') await site.serve();
        return typical(async () => {
          const argument = await operation.before?.();
          const { ms, value } = await timed(() => operation[area](argument));
          await operation.check(value, site, argument);
          return ms;
        });
      };
      await addRow(area, name, grows ? `${figure(large[grows])} ${grows}` : '', async () => {
        const [smallMs, largeMs] = [await time(sites[0], onSmall[name]), await time(sites[1], onLarge[name])];
        return { smallMs, largeMs, note: grows ? `${figure(largeMs / smallMs)} times the small` : '' };
      });
    }
  }
}

await withServices(async (services) => {
  const machine = watchMachine();
  const address = await services.temporal();
  const mock = await services.mock();
  const postgres = options.postgres && (await services.postgres());
  async function deploy() {
    const database = postgres ? await postgres.newDatabase() : undefined;
    const deployment = await openDeployment({ folder: services.folder(), address, mock: mock.urls, database });
    services.atEnd(deployment.stop);
    return deployment;
  }

  if (areas.includes('step')) await timeSteps(await deploy(), mock);
  if (areas.some((area) => area !== 'step')) {
    const fill = async (sizes) => openSite(services, await deploy(), sizes, limitMs);
    const { ms, value: sites } = await timed(async () => [await fill(small), await fill(large)]);
    console.error(`Filled the stores in ${figure(ms)} ms.`);
    await timeOperations(sites);
  }

  const badness = ({ largeMs = Number.MAX_VALUE }) => largeMs;
  const shown = (ms) => (ms === undefined ? '' : figure(ms));
  const lines = rows
    .sort((a, b) => badness(b) - badness(a))
    .map(({ area, name, smallMs, largeMs, size, note }) => [area, name, shown(smallMs), shown(largeMs), size, note]);
  console.log(`${table(['Area', 'What', 'Small, ms', 'Large, ms', 'Large is', 'Note'], lines)}\n\n${machine()}`);
});
