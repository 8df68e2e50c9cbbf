import { Client, Connection } from '@temporalio/client';
import type { TemporalConfig } from '../config/config.ts';
import type { Store } from '../store/store.ts';
import { StoreCodec } from './codec.ts';
import { connectionOptions } from './connection.ts';
import { Executions } from './executions.ts';
import { ensureSearchAttributes } from './search-attributes.ts';

const connectMs = 3000;

/** Connects to Temporal without any worker code. With `verify`, it makes sure that the namespace is ready for runs. */
export async function openClient(
  temporal: TemporalConfig & { address: string },
  store: Store,
  { verify }: { verify: boolean },
): Promise<{ executions: Executions; close(): Promise<void> }> {
  const connection = Connection.lazy({
    ...connectionOptions(temporal),
    connectTimeout: connectMs,
    // By default gRPC waits up to two minutes before it tries a server that was down again.
    channelArgs: { 'grpc.max_reconnect_backoff_ms': 1000 },
  });
  const client = new Client({
    connection,
    namespace: temporal.namespace,
    dataConverter: { payloadCodecs: [new StoreCodec(store)] },
  });
  try {
    await connection.ensureConnected();
    if (verify) await ensureSearchAttributes(client, connection.operatorService);
    return { executions: new Executions(client, temporal.taskQueue), close: () => connection.close() };
  } catch (error) {
    await connection.close();
    throw error;
  }
}
