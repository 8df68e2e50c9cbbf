import assert from 'node:assert/strict';
import { figure, median, range } from '../support/figures.mjs';

const batch = 1000;
const listings = 7;

/** Leaves runs waiting on a new client and a new worker, and gives rows of `{ title, value, unit, below }`. */
export async function measureWaiting(stepwell, worker, mock, quick) {
  const [total, answers] = quick ? [30, 3] : [10_000, 15];
  const ids = [];
  await mock.reset();
  while (ids.length < total) {
    const runs = Math.min(batch, total - ids.length);
    const { ms, ids: started } = await stepwell.call('sample', { kind: 'waiting', runs, atOnce: 32 });
    ids.push(...started);
    console.error(`waiting: ${ids.length} of ${total} runs, ${figure((runs * 1000) / ms)} a second`);
  }
  assert.deepEqual((await mock.received()).counts, {}, 'A call was made before its answer.');

  async function list(request) {
    const times = [];
    for (const _ of range(listings)) {
      const { ms, value } = await stepwell.call('list', request);
      assert.equal(value, request.all ? total : Math.min(total, request.limit), `The list of ${request.of} is wrong.`);
      times.push(ms);
    }
    return median(times);
  }

  async function answer(chosen) {
    const times = [];
    for (const [n, id] of chosen.entries()) {
      await mock.reset();
      const { answeredAt, output } = await stepwell.call('answer', id, n);
      const { counts, arrivals } = await mock.received();
      assert.deepEqual({ output, counts }, { output: n + 1, counts: { GET: 1 } });
      times.push(arrivals[0] - answeredAt);
    }
    return median(times);
  }

  const row = (what, value, below, unit = 'ms') => ({
    title: `${figure(total)} waiting runs: ${what}`,
    value,
    unit,
    below,
  });
  return [
    row('listing a page of 50 waits', await list({ of: 'waits', limit: 50 }), 50),
    row('listing a page of up to 1,000 waits', await list({ of: 'waits', limit: 1000 }), 50),
    row('listing every wait', await list({ of: 'waits', limit: 1000, all: true }), 50),
    row('listing every run', await list({ of: 'runs', limit: 1000, all: true }), 50),
    // The newest runs are still in the worker's memory. The oldest have left it, and are replayed.
    row('answer to next call, newest runs (warm)', await answer(ids.slice(-answers)), 100),
    row('answer to next call, oldest runs', await answer(ids.slice(0, answers))),
    row('peak memory of the worker', worker.peakMb(), 500, 'MB'),
  ];
}
