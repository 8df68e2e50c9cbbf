import { EventEmitter, once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { hasEnded } from '../../src/plan/run.ts';
import { expectSoundLog } from '../engine/scenarios.ts';
import { noPostgres } from '../support/postgres.ts';
import { Cluster } from './cluster.ts';
import { caps, resultOf, serve, workflows } from './workloads.ts';

const { CHAOS_SEED = 1, CHAOS_RUNS = 40, CHAOS_FAULTS = 4 } = process.env;
const [runCount, faultCount] = [Number(CHAOS_RUNS), Number(CHAOS_FAULTS)];
const names = Object.keys(workflows);
/** Long enough for another worker to take over a paused one's activities and workflow tasks. */
const pauseMs = 11_000;
const mostOpen = 60;

function randomOf(seed) {
  let state = seed;
  return () => {
    state = (Math.imul(state, 1_664_525) + 1_013_904_223) >>> 0;
    return state / 2 ** 32;
  };
}

/** A caller who tries again while the deployment says that it is unavailable. */
async function patiently(request) {
  for (;;) {
    try {
      return await request();
    } catch (error) {
      if (error.code !== 'unavailable') throw error;
      await sleep(200);
    }
  }
}

/** Starts a run and sees it through, answering as a person who can look at the targets' books would. */
async function drive({ client }, name, id, books) {
  const consents = [];
  const acknowledged = new Set();
  const handle = await patiently(() => client.runs.start(name, { id, input: { run: id } }));
  for (;;) {
    const run = await patiently(() => handle.result());
    if (hasEnded(run.status)) return { name, run, consents };
    const [wait] = run.waits;
    if (!wait) continue;
    expect(acknowledged.has(wait.id), `${id} asked again after its answer was acknowledged`).toBe(false);
    const { site } = wait.input?.body ?? wait.input ?? {};
    const arrived = books.get(id)?.some((request) => request.site === site);
    const answer = wait.kind === 'Question' ? 'signed' : arrived ? { Result: resultOf(wait) } : { Retry: true };
    if (answer.Retry) consents.push(site);
    await patiently(() => handle.answer(answer, wait.id)).then(
      () => acknowledged.add(wait.id),
      (error) => expect(error.code).toBe('already_answered'),
    );
  }
}

function faultsOf(cluster, random, wakings) {
  const anyWorker = () => [...cluster.workers].filter(({ paused }) => !paused).at(-Math.floor(random() * 2));
  return {
    async 'kill a worker'() {
      await cluster.killWorker(anyWorker());
      await cluster.addWorker();
    },
    async 'pause a worker'() {
      const worker = anyWorker();
      worker.paused = sleep(pauseMs).then(() => {
        wakings.push(Date.now());
        worker.paused = undefined;
        worker.child.kill('SIGCONT');
      });
      worker.child.kill('SIGSTOP');
      // Two stay awake.
      await Promise.all([...cluster.workers].filter((other) => other !== worker).map(({ paused }) => paused));
      await sleep(1000);
    },
    async 'crash Temporal'() {
      await cluster.temporal.stop();
      await sleep(random() * 1500);
      await cluster.startTemporal();
    },
    async 'crash Postgres'() {
      await cluster.postgres.stop('SIGQUIT');
      await sleep(random() * 1500);
      await cluster.postgres.start();
    },
  };
}

/** Checks one run's books, and gives how many of its requests were sent again. */
function audit({ run, consents }, expected, requests, wakings) {
  expect({ id: run.id, status: run.status, error: run.error }).toEqual({
    id: run.id,
    status: 'completed',
    error: null,
  });
  const sites = new Map();
  let stage = 0;
  for (const { site, kind, at } of requests) {
    sites.set(site, (sites.get(site) ?? 0) + 1);
    if (kind === 'write') {
      const allowed = 1 + consents.filter((consent) => consent === site).length;
      expect(sites.get(site), `sends of the side effect ${site} of ${run.id}`).toBeLessThanOrEqual(allowed);
    }
    // A worker that was paused just before it sent a request sends it when it wakes. No other request may be late.
    const fromSleeper = wakings.some((time) => at >= time && at < time + 3000);
    if (!fromSleeper)
      expect(Number.parseInt(site, 10), `${run.id} repeated the finished call ${site}`).toBeGreaterThanOrEqual(stage);
    stage = Math.max(stage, Number.parseInt(site, 10));
  }
  const cap = caps[run.workflow.name] ?? Infinity;
  const capped = [...sites.keys()].filter((site) => site.startsWith('1.'));
  expect(capped.length, `calls under the cap of ${run.id}`).toBeLessThanOrEqual(cap);
  // A consent is one more call, which under a cap leaves one item fewer.
  if (run.workflow.name === 'Raced') {
    expect(run.output, `output of ${run.id}`).toEqual(expected.run.output);
    expect(run.usage.calls, `usage of ${run.id}`).toBe(expected.run.usage.calls);
  } else if (cap === Infinity || consents.length === 0) {
    expect(run.output, `output of ${run.id}`).toEqual(expected.run.output);
    expect([...sites.keys()].sort(), `calls of ${run.id}`).toEqual(expected.sites);
    const { calls, rounds } = expected.run.usage;
    expect(run.usage, `usage of ${run.id}`).toMatchObject({ calls: calls + consents.length, rounds });
  }
  return requests.length - sites.size;
}

test.skipIf(noPostgres)(
  `${runCount} runs keep the three promises through ${faultCount} faults`,
  async () => {
    const random = randomOf(Number(CHAOS_SEED));
    const cluster = new Cluster();
    onTestFinished(() => cluster.stop(), 60_000);
    const { deployment } = await cluster.start(3);
    const books = new Map();
    const arrivals = new EventEmitter();
    serve(deployment, books, randomOf(Number(CHAOS_SEED) + 1), arrivals);
    await deployment.push(...Object.values(workflows));
    const calm = {};
    for (const name of names) {
      const { run } = await drive(deployment, name, `calm-${name}`, books);
      expect(run.status).toBe('completed');
      calm[name] = {
        run,
        sites: books
          .get(run.id)
          .map(({ site }) => site)
          .sort(),
      };
    }

    const wakings = [];
    const faults = Object.entries(faultsOf(cluster, random, wakings));
    const tally = {};
    const driven = [];
    const open = new Set();
    for (let fault = 0; fault < faultCount; fault++) {
      // Past this backlog, faults would only strike a queue.
      while (open.size > mostOpen) await sleep(100);
      // Each fault follows a burst of starts, and strikes as one of the next requests arrives.
      while (driven.length < ((fault + 1) * runCount) / faultCount) {
        driven.push(drive(deployment, names[driven.length % names.length], `chaos-${driven.length}`, books));
        open.add(driven.at(-1));
        const run = driven.at(-1);
        run.catch(() => {}).finally(() => open.delete(run));
      }
      const late = sleep(10_000);
      for (let left = 3 + random() * 25; left > 0; left--) await Promise.race([once(arrivals, 'request'), late]);
      const [name, strike] =
        faults[fault < faults.length ? (fault + 1) % faults.length : Math.floor(random() * faults.length)];
      tally[name] = (tally[name] ?? 0) + 1;
      await strike();
    }

    const results = await Promise.all(driven);
    await Promise.all([...cluster.workers].map(({ paused }) => paused));
    await sleep(1000);
    let repeats = 0;
    let interrupted = 0;
    for (const result of results) {
      repeats += audit(result, calm[result.name], books.get(result.run.id), wakings);
      const events = await deployment.events(result.run);
      expectSoundLog(events);
      const keys = events.map(({ type, address, call, wait }) => JSON.stringify([type, address, call, wait]));
      expect(new Set(keys).size, `events of ${result.run.id}`).toBe(keys.length);
      interrupted += events.filter(({ wait }) => wait?.kind === 'Interrupted').length;
    }
    expect(cluster.died).toBe(0);
    const consents = results.flatMap((result) => result.consents).length;
    const requests = results.reduce((sum, { run }) => sum + books.get(run.id).length, 0);
    console.log({ runs: results.length, faults: tally, requests, repeats, interrupted, consents });
  },
  120_000 + faultCount * 15_000,
);
