import { Client, Connection } from '@temporalio/client';
import { NativeConnection, Worker } from '@temporalio/worker';
import { onTestFinished } from 'vitest';

/** A plain Temporal client, which knows nothing of Stepwell. */
export async function temporalOf({ config }) {
  const connection = await Connection.connect({ address: config.temporal.address });
  onTestFinished(() => connection.close());
  return new Client({ connection });
}

export async function historyOf(sw, { id }) {
  return (await (await temporalOf(sw)).workflow.getHandle(id).fetchHistory()).events;
}

export const otherQueue = ({ config }) => `${config.temporal.taskQueue}-other`;

/** Does `work` while a plain Temporal worker serves `activities` on the other queue. */
export async function withOtherWorker(sw, activities, work) {
  const connection = await NativeConnection.connect({ address: sw.config.temporal.address });
  const worker = await Worker.create({ connection, taskQueue: otherQueue(sw), activities });
  return worker.runUntil(work).finally(() => connection.close());
}
