import { Client, Connection } from '@temporalio/client';
import { onTestFinished } from 'vitest';

/** A plain Temporal client, which knows nothing of Stepwell. */
export async function temporalOf({ config }) {
  const connection = await Connection.connect({ address: config.temporal.address });
  onTestFinished(() => connection.close());
  return new Client({ connection });
}
