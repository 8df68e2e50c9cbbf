// Stepwell through its public client and worker, with default settings. Only the count of stored bytes looks inside.
import { Client, Connection } from '@temporalio/client';
import { openStore } from '../../../dist/store/store.js';
import { openDeployment, settled, sourceOf } from '../../support/deployment.mjs';
import { clock, timed } from '../../support/figures.mjs';
import { contend } from '../contender.mjs';
import { historyBytes, rowBytes } from '../stored.mjs';
import { workflowsOf } from './stepwell-workflows.mjs';

async function storeBytes(config, id) {
  const { db, close } = await openStore(config);
  let bytes = 0;
  for (const { name, columns } of await db.introspection.getTables()) {
    const key = name === 'runs' ? 'id' : columns.find((column) => column.name === 'run_id')?.name;
    if (key) bytes += rowBytes(await db.selectFrom(name).selectAll().where(key, '=', id).execute());
  }
  await close();
  return bytes;
}

contend(async (settings) => {
  const { client, config } = await openDeployment(settings);
  const workflows = workflowsOf(settings.mock);
  return {
    async prepare(job) {
      const { workflow, input, status, read = (run) => run.output } = workflows[job.kind](job);
      const [pushed] = await client.workflows.push(sourceOf(workflow));
      return async (id) => read(await settled(client.runs.start(pushed, { id, input }), status));
    },

    async stored(id) {
      const connection = await Connection.connect({ address: settings.address });
      const temporal = new Client({ connection });
      // The store hears of the end before Temporal does.
      while ((await temporal.workflow.getHandle(id).describe()).status.name === 'RUNNING');
      const history = await historyBytes(temporal, id);
      await connection.close();
      return history + (await storeBytes(config, id));
    },

    /** Gives the time, and how many different runs were listed. */
    list: ({ of, limit, all }) =>
      timed(async () => {
        const ids = new Set();
        let cursor;
        do {
          const paging = { limit, cursor };
          const page = await (of === 'waits'
            ? client.waits.list(paging)
            : client.runs.list({ ...paging, status: 'waiting' }));
          for (const item of page.items) ids.add(item.runId ?? item.id);
          cursor = page.next;
        } while (all && cursor);
        return ids.size;
      }),

    async answer(id, n) {
      const handle = client.runs.get(id);
      const answeredAt = clock();
      await handle.answer({ n });
      return { answeredAt, output: (await settled(handle)).output };
    },
  };
});
