import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { messageOf } from '../plan/failure.ts';
import type { TemporalConfig } from './config.ts';
import type { Environment } from './environment.ts';
import type { ConfigFile } from './file.ts';

export function readTemporal(file: ConfigFile, env: Environment): TemporalConfig {
  const { Address, Namespace, TaskQueue, UiUrl } = file.written.Temporal ?? {};
  const form = 'must be host:port, such as localhost:7233, with no scheme.';
  if (Address?.includes('://')) file.report('Temporal.Address', `Temporal.Address ${form}`);
  if (env.get('TEMPORAL_ADDRESS')?.includes('://')) env.report('TEMPORAL_ADDRESS', `It ${form}`);
  const address = env.get('TEMPORAL_ADDRESS') ?? Address;
  const apiKey = env.get('TEMPORAL_API_KEY');
  const tls = readTls(env, apiKey !== undefined);
  if (!address && (apiKey || tls)) {
    env.report('TEMPORAL_ADDRESS', 'It is not set, though an API key or TLS is. The embedded server takes neither.');
  }
  return {
    namespace: env.get('TEMPORAL_NAMESPACE') ?? Namespace ?? 'default',
    taskQueue: TaskQueue ?? 'stepwell',
    ...(address && { address }),
    ...(apiKey && { apiKey }),
    ...(tls && { tls }),
    ...(UiUrl && { uiUrl: file.url('Temporal.UiUrl', UiUrl) }),
  };
}

/** As in Temporal's own tools, an API key or a certificate turns TLS on unless `TEMPORAL_TLS` turns it off. */
function readTls(env: Environment, hasApiKey: boolean): TemporalConfig['tls'] {
  const enabled = flag(env, 'TEMPORAL_TLS');
  if (enabled === false) return undefined;
  if (flag(env, 'TEMPORAL_TLS_DISABLE_HOST_VERIFICATION')) {
    env.report(
      'TEMPORAL_TLS_DISABLE_HOST_VERIFICATION',
      "Temporal's TypeScript SDK always verifies the host. Set TEMPORAL_TLS_SERVER_NAME to the certificate's name.",
    );
  }
  const tls = {
    serverName: env.get('TEMPORAL_TLS_SERVER_NAME'),
    ca: pem(env, 'TEMPORAL_TLS_SERVER_CA_CERT'),
    cert: pem(env, 'TEMPORAL_TLS_CLIENT_CERT'),
    key: pem(env, 'TEMPORAL_TLS_CLIENT_KEY'),
  };
  if (!tls.cert !== !tls.key) {
    env.report(`TEMPORAL_TLS_CLIENT_${tls.cert ? 'KEY' : 'CERT'}_PATH`, 'A client needs both a certificate and a key.');
  }
  if (Object.values(tls).some(Boolean)) return tls;
  return enabled || hasApiKey || undefined;
}

function flag(env: Environment, name: string): boolean | undefined {
  const value = env.get(name)?.toLowerCase();
  if (value === undefined) return undefined;
  if (!['true', '1', 'false', '0'].includes(value)) env.report(name, `It must be true or false, not "${value}".`);
  return value === 'true' || value === '1';
}

function pem(env: Environment, prefix: string): Buffer | undefined {
  const path = env.get(`${prefix}_PATH`);
  const data = env.get(`${prefix}_DATA`);
  if (path && data) env.report(`${prefix}_PATH`, `Set either it or ${prefix}_DATA, not both.`);
  if (!path) return data ? Buffer.from(`${data}\n`) : undefined;
  try {
    return readFileSync(resolve(env.cwd, path));
  } catch (error) {
    env.report(`${prefix}_PATH`, messageOf(error));
    return Buffer.alloc(0);
  }
}
