// Postgres, held by a child process so that it ends even if the benchmark crashes.
import { serve } from './child.mjs';
import { testSupport } from './test-support.mjs';

let starting;

serve({
  async start() {
    starting = testSupport('postgres').then(({ startPostgres }) => startPostgres());
    await starting;
  },
  newDatabase: async () => (await starting).newDatabase(),
  end: async () => (await starting)?.close(),
});
