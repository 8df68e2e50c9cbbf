import type { TLSConfig } from '@temporalio/client';
import type { TemporalConfig } from '../config/config.ts';

export interface ConnectionOptions {
  address: string;
  tls: TLSConfig | boolean;
  apiKey?: string;
  metadata?: Record<string, string>;
}

/** What both `Connection.connect` and `NativeConnection.connect` take. */
export function connectionOptions(temporal: TemporalConfig & { address: string }): ConnectionOptions {
  const { address, apiKey, namespace, tls } = temporal;
  return {
    address,
    tls:
      typeof tls === 'object'
        ? {
            serverNameOverride: tls.serverName,
            serverRootCACertificate: tls.ca,
            clientCertPair: tls.cert && tls.key && { crt: tls.cert, key: tls.key },
          }
        : tls === true,
    // Temporal Cloud routes a request with an API key by this header.
    ...(apiKey && { apiKey, metadata: { 'temporal-namespace': namespace } }),
  };
}
