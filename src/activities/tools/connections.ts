import { lookup } from 'node:dns';
import { isIP, type LookupFunction } from 'node:net';
import { Agent, buildConnector, fetch } from 'undici';
import { messageOf } from '../../plan/failure.ts';
import { isPublicAddress } from './network-rule.ts';

export interface PoolKind {
  /** Connects to any address, not only to public ones. */
  trusted: boolean;
  /** Accepts any certificate. */
  insecure?: boolean;
  /** How long a response may be silent. No limit if absent. */
  silenceMs?: number;
}

export class BlockedAddress extends Error {}

const pools = new Map<string, Agent>();
const connectErrors = new WeakSet<Error>();

/** Each kind has its own connections, so that one opened under trust is never reused without it. */
export function pool({ trusted, insecure = false, silenceMs = 0 }: PoolKind): Agent {
  const key = `${trusted} ${insecure} ${silenceMs}`;
  let agent = pools.get(key);
  if (!agent) {
    agent = new Agent({ connect: connector(trusted, insecure), headersTimeout: silenceMs, bodyTimeout: silenceMs });
    pools.set(key, agent);
  }
  return agent;
}

/** A `fetch` for the servers that the config names. It follows no redirect, which would take their keys along. */
export function configuredFetch(silenceMs?: number): typeof globalThis.fetch {
  const dispatcher = pool({ trusted: true, silenceMs });
  const send: typeof fetch = (url, init) => fetch(url, { ...init, dispatcher, redirect: 'manual' });
  return send as unknown as typeof globalThis.fetch;
}

/** The error, and those that caused it, outermost first. */
export function causes(error: unknown): NodeJS.ErrnoException[] {
  return error instanceof Error ? [error, ...causes(error.cause)] : [];
}

/** Whether the error arose before a connection stood, so that nothing was sent. */
export function neverConnected(error: unknown): boolean {
  return causes(error).some((cause) => connectErrors.has(cause));
}

const troubles: Record<string, string> = {
  ECONNREFUSED: 'the connection was refused',
  ENOTFOUND: 'the host name is unknown',
  EAI_AGAIN: 'the host name could not be looked up',
  ECONNRESET: 'the connection was reset',
  EPIPE: 'the connection was closed',
  UND_ERR_SOCKET: 'the connection was closed',
  UND_ERR_CONNECT_TIMEOUT: 'connecting took too long',
  ERR_SSL_WRONG_VERSION_NUMBER: 'the server does not speak TLS',
};

/** What went wrong on the network, as a clause. */
export function troubleOf(error: unknown): string {
  const root = causes(error).at(-1);
  return troubles[root?.code ?? ''] ?? (messageOf(root ?? error) || String(root?.code));
}

function connector(trusted: boolean, insecure: boolean): buildConnector.connector {
  const connect = buildConnector({
    ...(insecure && { rejectUnauthorized: false }),
    ...(!trusted && { lookup: publicLookup }),
  });
  return (options, callback) => {
    // Node looks up names only, so a literal address is checked here.
    if (!trusted && isIP(options.hostname) && !isPublicAddress(options.hostname)) {
      queueMicrotask(() => callback(new BlockedAddress(), null));
      return;
    }
    connect(options, (...result) => {
      if (result[0]) connectErrors.add(result[0]);
      callback(...result);
    });
  };
}

/** The socket uses the very addresses that were checked, so a name cannot change its answer in between. */
const publicLookup: LookupFunction = (hostname, options, callback) => {
  lookup(hostname, options, (error, found, family) => {
    if (error) return callback(error, found, family);
    const addresses = typeof found === 'string' ? [found] : found.map(({ address }) => address);
    callback(addresses.every(isPublicAddress) ? null : new BlockedAddress(), found, family);
  });
};
