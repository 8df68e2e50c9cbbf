import { createHash, timingSafeEqual } from 'node:crypto';
import { isIPv4 } from 'node:net';
import type { FastifyRequest } from 'fastify';
import { Refusal } from '../plan/refusal.ts';
import { HttpRefusal } from './problems.ts';

declare module 'fastify' {
  interface FastifyContextConfig {
    /** The route needs no API key. */
    keyless?: boolean;
    /** The route decides for itself which origins may call it. */
    crossOrigin?: boolean;
  }
}

export interface AccessOptions {
  /** The address that the server binds to. */
  host: string;
  apiKey?: string;
  /** Opens the codec endpoint alone, for the Temporal UI, which cannot send the API key. */
  codecKey?: string;
  /** Where a proxy in front of the server is reached. */
  publicUrl?: string;
}

export function isLoopback(host: string): boolean {
  return ['localhost', '::1', '[::1]'].includes(host) || (isIPv4(host) && host.startsWith('127.'));
}

/** Who may call the server. */
export class Access {
  readonly #public: URL | undefined;

  constructor(private readonly options: AccessOptions) {
    this.#public = options.publicUrl === undefined ? undefined : new URL(options.publicUrl);
  }

  get needsKey(): boolean {
    return this.options.apiKey !== undefined;
  }

  hasKey({ headers }: FastifyRequest): boolean {
    const { apiKey } = this.options;
    return apiKey === undefined || isSecret(/^bearer +(.+)$/i.exec(headers.authorization ?? '')?.[1] ?? '', apiKey);
  }

  isCodecKey(given: string): boolean {
    return this.options.codecKey !== undefined && isSecret(given, this.options.codecKey);
  }

  /** Throws unless the request may go on. */
  admit(request: FastifyRequest): void {
    const { keyless, crossOrigin } = request.routeOptions.config;
    const { host = '', origin } = request.headers;
    const named = URL.parse(`http://${host}`);
    // A web page can point a name of its own at 127.0.0.1, but it cannot hide that name.
    const isOurs = named && (isLoopback(named.hostname) || named.hostname === this.#public?.hostname);
    if (isLoopback(this.options.host) && !isOurs) {
      throw new HttpRefusal(
        403,
        `This server does not answer to the host "${host}". Behind a proxy, set --public-url.`,
      );
    }
    const isOwnPage = origin === this.#public?.origin || (named && URL.parse(origin ?? '')?.host === named.host);
    if (origin !== undefined && !isOwnPage && !crossOrigin) {
      throw new HttpRefusal(403, `Pages of ${origin} may not call this server.`);
    }
    if (!keyless && !this.hasKey(request)) {
      throw new Refusal('unauthorized', 'The API key is missing or wrong. Send it as "Authorization: Bearer <key>".');
    }
  }
}

/** Takes the same time wherever the two differ, and whatever their lengths. */
function isSecret(given: string, secret: string): boolean {
  const digest = (text: string): Buffer => createHash('sha256').update(text).digest();
  return timingSafeEqual(digest(given), digest(secret));
}
