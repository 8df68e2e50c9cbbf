import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { loadConfig } from '../../src/config/load.ts';

/** A server for one test, whose handler has the raw response: these tests break it in many ways. */
export async function serve(handler, create = createServer) {
  const requests = [];
  const sockets = new Set();
  const server = create(async (request, response) => {
    const seen = { method: request.method, url: request.url, headers: request.headers, body: await text(request) };
    requests.push(seen);
    sockets.add(request.socket);
    handler(seen, response);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address();
  const stop = () => new Promise((resolve) => server.close(resolve).closeAllConnections());
  onTestFinished(stop);
  return { url: `http://127.0.0.1:${port}`, port, requests, sockets, stop };
}

/** The address of a server that has just stopped. */
export async function stoppedUrl() {
  const server = await serve(() => {});
  await server.stop();
  return server.url;
}

export function configOf(settings = {}, env = {}, files = {}) {
  const cwd = mkdtempSync(join(tmpdir(), 'stepwell-'));
  onTestFinished(() => rmSync(cwd, { recursive: true }));
  for (const [name, content] of Object.entries({ 'stepwell.yaml': JSON.stringify(settings), ...files })) {
    writeFileSync(join(cwd, name), content);
  }
  return loadConfig({ cwd, env });
}

export function contextOf(config = configOf(), overrides = {}) {
  return {
    runId: 'run_1',
    idempotencyKey: 'key-1',
    signal: new AbortController().signal,
    config,
    trust: { hosts: config.allowHosts, origins: [] },
    files: {
      write: async ({ filename, mimeType, bytes }) => ({ fileId: 'file_1', filename, mimeType, size: bytes.length }),
    },
    ...overrides,
  };
}

export function failureOf(promise) {
  return promise.then(
    (value) => Promise.reject(new Error(`It gave ${JSON.stringify(value)} and did not fail.`)),
    (error) => error.failure ?? Promise.reject(error),
  );
}
