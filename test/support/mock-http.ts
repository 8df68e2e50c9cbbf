import { once } from 'node:events';
import { createServer } from 'node:http';
import { text as readText } from 'node:stream/consumers';

/** What a handler returns for anything but a 200 with a JSON body. */
export class Reply {
  constructor(
    public status: number,
    public body: unknown = {},
    public headers: Record<string, string> = {},
  ) {}
}

/**
 * A server on loopback that keeps every request. A handler gets `{ method, path, query, headers, body, response }`,
 * and the number of requests to its path so far. A path with no handler echoes its body, or its query.
 */
export class MockHttp {
  url = '';
  requests = [];
  /** The most requests that were in flight at once, and how many the client hung up on. */
  peak = 0;
  aborted = 0;
  #inFlight = 0;
  #handlers = new Map();
  #counts = new Map();
  #server = createServer((request, response) => void this.#serve(request, response).catch(() => response.destroy()));

  async start() {
    // A connection that a paused client finds closed would fail a request that the mock never got.
    this.#server.keepAliveTimeout = 600_000;
    await once(this.#server.listen(0, '127.0.0.1'), 'listening');
    this.url = `http://127.0.0.1:${this.#server.address().port}`;
    return this;
  }

  async stop() {
    this.#server.closeAllConnections();
    await new Promise((resolve) => this.#server.close(resolve));
  }

  on(path, handler) {
    this.#handlers.set(path, typeof handler === 'function' ? handler : () => handler);
  }

  to(path) {
    return this.requests.filter((request) => request.path === path);
  }

  reset() {
    this.requests = [];
    this.peak = 0;
    this.aborted = 0;
    this.#handlers.clear();
    this.#counts.clear();
  }

  async #serve(incoming, response) {
    const url = new URL(incoming.url, this.url);
    const text = await readText(incoming);
    const body = text && incoming.headers['content-type']?.includes('json') ? JSON.parse(text) : text;
    const { method, headers } = incoming;
    const request = { method, path: url.pathname, query: Object.fromEntries(url.searchParams), headers, body };
    const count = (this.#counts.get(request.path) ?? 0) + 1;
    this.#counts.set(request.path, count);
    this.requests.push(request);
    this.peak = Math.max(this.peak, ++this.#inFlight);
    response.on('close', () => {
      this.#inFlight--;
      if (!response.writableEnded) this.aborted++;
    });

    const handler = this.#handlers.get(request.path) ?? (() => body || request.query);
    const result = await handler({ ...request, response }, count);
    if (response.headersSent || response.destroyed) return;
    const reply = result instanceof Reply ? result : new Reply(200, result ?? null);
    const isRaw = result instanceof Reply && (typeof reply.body === 'string' || reply.body instanceof Uint8Array);
    response.writeHead(reply.status, { 'content-type': isRaw ? 'text/plain' : 'application/json', ...reply.headers });
    response.end(isRaw ? reply.body : JSON.stringify(reply.body));
  }
}

/** For a handler that must not answer. */
export const never = () => new Promise(() => {});
