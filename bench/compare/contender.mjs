import { randomUUID } from 'node:crypto';
import pMap from 'p-map';
import { serve } from '../support/child.mjs';
import { range, timed } from '../support/figures.mjs';
import { startProfile } from '../support/profiler.mjs';

/**
 * Makes this process a contender. `open(settings)` gives `prepare(job)`, which is not timed and gives the function that
 * does one run under an id; `stored(id)`, the bytes kept for a run; and any further methods that the parent may call.
 */
export function contend(open) {
  let contender;
  let stopProfile;
  const prepared = new Map();
  const methods = {
    async start(settings) {
      contender = await open(settings);
      Object.assign(methods, contender);
    },
    async sample({ runs = 1, atOnce = 1, ...job }) {
      const key = JSON.stringify(job);
      if (!prepared.has(key)) prepared.set(key, await contender.prepare(job));
      const ids = range(runs).map(() => randomUUID());
      const { ms, value } = await timed(() => pMap(ids, (id) => prepared.get(key)(id), { concurrency: atOnce }));
      return { ms, ids, outputs: value };
    },
    async startProfile() {
      stopProfile = await startProfile();
    },
    stopProfile: (folder, name) => stopProfile(folder, name),
  };
  serve(methods);
}
