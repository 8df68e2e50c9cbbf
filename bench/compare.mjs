// Runs the same work on Stepwell and its peers, taking turns, and prints a Markdown table.
import assert from 'node:assert/strict';
import { resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { comparison, labels, limitRow, profileSummary, rowsOf, versions } from './compare/report.mjs';
import { measureWaiting } from './compare/waiting.mjs';
import { fanOutWidth } from './compare/work.mjs';
import { workloadsOf } from './compare/workloads.mjs';
import { figure, median, watchMachine } from './support/figures.mjs';
import { pick, readOptions } from './support/options.mjs';
import { untilQuiet } from './support/quiet.mjs';
import { withServices } from './support/services.mjs';
import { startWorker } from './support/worker-process.mjs';

const defaultRounds = 5;
const enoughMs = 8000;
const sampleLimitMs = 300_000;
const warmUpMs = 1500;
const poolSize = 32;
const driftWindow = 20;
const warmUps = workloadsOf(true);
const names = [...Object.keys(warmUps), 'waiting'];

const options = readOptions(
  `npm run bench -- [OPTIONS]

  --workloads A,B   ${names.join(', ')}.
                    "get" picks every "get-…", and so on.
  --contenders A,B  ${Object.keys(labels).join(', ')}.
  --rounds N        Exactly N samples of each. By default ${defaultRounds}, or fewer once they add up to ${enoughMs / 1000} s.
  --quick           Small sizes and one sample, to check the results. The figures mean little.
  --postgres        Stepwell's store is Postgres, not SQLite.
  --profile DIR     After each workload, one more run of Stepwell, with a CPU profile of each thread saved in DIR.

The exit code is 1 if a result or a count is wrong. A missed target does not change it.`,
  {
    workloads: { type: 'string' },
    contenders: { type: 'string' },
    postgres: { type: 'boolean' },
    profile: { type: 'string' },
  },
);
const chosen = pick(names, options.workloads);
const contenders = pick(Object.keys(labels), options.contenders);
const workloads = Object.entries(workloadsOf(options.quick)).filter(([name]) => chosen.includes(name));
const rounds = options.rounds ?? (options.quick ? 1 : defaultRounds);
const onPostgres = (name) => (name === 'stepwell' ? options.postgres : name !== 'temporal');

/** A step's cost is the time from one call's arrival to the next's: the median of the last 20, over that of the first. */
function driftOf(arrivals) {
  const gaps = arrivals.slice(1).map((time, i) => time - arrivals[i]);
  return median(gaps.slice(-driftWindow)) / median(gaps.slice(0, driftWindow));
}

function fail(failures, what, error) {
  failures.push(`- **Failed:** ${what}: ${error.message.split('\n').slice(0, 20).join(' ').replace(/\s+/g, ' ')}`);
  console.error(failures.at(-1));
  process.exitCode = 1;
}

await withServices(async (services) => {
  const machine = watchMachine();
  const address = await services.temporal();
  const mock = await services.mock();
  const postgres = contenders.some(onPostgres) && (await services.postgres());
  const processes = new Map();
  const [rows, failures, profiles] = [[], [], []];

  async function processOf(name, given) {
    if (!processes.has(name)) {
      const database = onPostgres(name) ? await postgres.newDatabase() : undefined;
      const settings = { address, mock: mock.urls, database, poolSize, folder: services.folder(), ...given };
      processes.set(name, await services.child(new URL(`compare/contenders/${name}.mjs`, import.meta.url), settings));
    }
    return processes.get(name);
  }

  async function retire(name) {
    await processes.get(name)?.stop();
    processes.delete(name);
  }

  async function sample(name, workload) {
    const { call } = await processOf(name);
    await mock.reset();
    const late = sleep(sampleLimitMs, undefined, { ref: false });
    const result = await Promise.race([call('sample', workload.job), late]);
    assert(result, `No result within ${sampleLimitMs / 1000} s.`);
    const { counts, arrivals, peak } = await mock.received();
    for (const output of result.outputs) assert.deepEqual(output, workload.output);
    assert.deepEqual(counts, workload.counts);
    assert(peak <= fanOutWidth, `${peak} calls were in flight at once.`);
    return {
      ms: result.ms,
      drift: workload.drift && driftOf(arrivals),
      bytes: workload.storedTargets && (await call('stored', result.ids[0])),
    };
  }

  /** Workers live long, so each contender's code is compiled before it is timed. */
  async function warmUp(name, workload) {
    for (let spent = 0; spent < warmUpMs; ) spent += (await sample(name, workload)).ms;
  }

  async function profile(name, workload) {
    const { call } = await processOf('stepwell');
    await call('startProfile');
    await sample('stepwell', workload);
    profiles.push(...(await call('stopProfile', resolve(options.profile), name)).map(profileSummary));
  }

  for (const [name, workload] of workloads) {
    const cells = Object.fromEntries(contenders.map((contender) => [contender, { samples: [] }]));
    for (let round = 0; round < rounds; round++) {
      const first = round % contenders.length;
      for (const contender of [...contenders.slice(first), ...contenders.slice(0, first)]) {
        const cell = cells[contender];
        const spent = cell.samples.reduce((sum, { ms }) => sum + ms, 0);
        const isLeftOut = workload.only && !workload.only.includes(contender);
        if (isLeftOut || cell.error || (!options.rounds && spent >= enoughMs)) continue;
        try {
          if (round === 0 && !options.quick) await warmUp(contender, warmUps[name]);
          await untilQuiet();
          cell.samples.push(await sample(contender, workload));
          console.error(`${name}: ${contender} ${figure(cell.samples.at(-1).ms)} ms`);
        } catch (error) {
          cell.error = error;
          fail(failures, `${name} on ${labels[contender]}`, error);
          // Its run may still be making calls.
          await retire(contender);
        }
      }
    }
    rows.push(...rowsOf(workload, cells));
    if (options.profile && cells.stepwell && !cells.stepwell.error) await profile(name, workload);
  }

  if (chosen.includes('waiting') && contenders.includes('stepwell')) {
    // In new processes, whose memory holds nothing from the other workloads.
    for (const name of contenders) await retire(name);
    try {
      const folder = services.folder();
      const client = await processOf('stepwell', { folder, withWorker: false });
      const limits = await measureWaiting(client, await startWorker(services, folder), mock, options.quick);
      rows.push(...limits.map((limit) => limitRow(limit, contenders)));
    } catch (error) {
      fail(failures, 'waiting on Stepwell', error);
    }
  }

  const setUp = `${versions()} Stepwell's store: ${options.postgres ? 'Postgres' : 'SQLite'}.`;
  const caution = options.quick && 'Quick sizes with no warm-up: the targets are meant for the full sizes.';
  const parts = [comparison(contenders, rows), caution, failures.join('\n'), `${machine()}\n${setUp}`, ...profiles];
  console.log(parts.filter(Boolean).join('\n\n'));
});
