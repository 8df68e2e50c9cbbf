// Hand-written Temporal: an activity a call, with the limits of Stepwell's worker, and eager starts.
import { randomUUID } from 'node:crypto';
import { fileURLToPath } from 'node:url';
import { Client } from '@temporalio/client';
import { DefaultLogger, NativeConnection, Runtime, Worker } from '@temporalio/worker';
import { callsTo } from '../calls.mjs';
import { contend } from '../contender.mjs';
import { historyBytes } from '../stored.mjs';
import { isLarge, reshape, transforms } from '../work.mjs';

contend(async ({ address, mock }) => {
  Runtime.install({
    logger: new DefaultLogger('ERROR'),
    shutdownSignals: [],
    telemetryOptions: { logging: { filter: { core: 'ERROR', other: 'ERROR' } } },
  });
  const connection = await NativeConnection.connect({ address });
  const client = new Client({ connection });
  const taskQueue = `temporal-${randomUUID()}`;
  const worker = await Worker.create({
    connection,
    taskQueue,
    workflowsPath: fileURLToPath(new URL('temporal-workflows.mjs', import.meta.url)),
    activities: {
      ...callsTo(mock),
      transform: async (index, text) => transforms[index].apply(text),
      isLarge: async (n) => isLarge(n),
      reshape: async (n, large) => reshape(n, large),
    },
    maxConcurrentActivityTaskExecutions: 256,
    maxConcurrentWorkflowTaskExecutions: 40,
    maxCachedWorkflows: 1000,
  });
  void worker.run();
  return {
    prepare: (job) => (workflowId) =>
      client.workflow.execute(job.kind, { workflowId, taskQueue, args: [job], requestEagerStart: true }),
    stored: (id) => historyBytes(client, id),
  };
});
