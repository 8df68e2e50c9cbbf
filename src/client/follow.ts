import type { ModelDelta, RunEvent } from '../plan/event.ts';
import { deltasAfter } from '../store/deltas.ts';
import { readEvents } from '../store/reading.ts';
import { getRun } from '../store/store.ts';
import type { RunRow } from '../store/tables.ts';
import type { DeploymentLink } from './deployment-link.ts';
import { isAtRest } from './run-state.ts';
import type { EventOptions } from './stepwell.ts';

const pageSize = 1000;

/** The run's row now, and again after each change. Throws if `signal` aborts or the link ends. */
export async function* watch(link: DeploymentLink, id: string, signal?: AbortSignal): AsyncGenerator<RunRow, never> {
  for (;;) {
    signal?.throwIfAborted();
    link.ended.throwIfAborted();
    const run = await link.withStore(({ db }) => getRun(db, id));
    yield run;
    await link.withStore(({ changes }) => changes.after(id, run.stamp, signal ? [signal, link.ended] : [link.ended]));
  }
}

export async function* followEvents(
  link: DeploymentLink,
  id: string,
  options: EventOptions,
): AsyncGenerator<RunEvent | ModelDelta> {
  const { follow = false, signal } = options;
  let { after = 0 } = options;
  let lastDelta = 0;
  try {
    for await (const run of watch(link, id, signal)) {
      const found =
        follow && options.deltas ? await link.withStore(({ db }) => deltasAfter(db, id, lastDelta, after)) : [];
      const deltas = found.filter(({ seq }) => seq <= run.stamp).reverse();
      lastDelta = run.stamp;
      const deltasBefore = function* (seq: number): Generator<ModelDelta> {
        for (let next = deltas.at(-1); next && next.after < seq; next = deltas.at(-1)) {
          deltas.pop();
          yield next.delta;
        }
      };
      while (after < run.seq) {
        const upTo = Math.min(run.seq, after + pageSize);
        for (const event of await link.withStore(({ db }) => readEvents(db, id, after, upTo))) {
          yield* deltasBefore(event.seq);
          yield event;
        }
        after = upTo;
      }
      yield* deltasBefore(Number.POSITIVE_INFINITY);
      if (!follow || (follow === true && isAtRest(run.status))) return;
    }
  } catch (error) {
    if (!signal?.aborted) throw error;
  }
}
