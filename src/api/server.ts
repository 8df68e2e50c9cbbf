import { randomUUID } from 'node:crypto';
import { createRequire } from 'node:module';
import multipart from '@fastify/multipart';
import swagger from '@fastify/swagger';
import fastify, { type FastifyBaseLogger, type FastifyReply, LogController } from 'fastify';
import type { Config } from '../config/config.ts';
import type { Client } from '../evals/connect.ts';
import { Refusal } from '../plan/refusal.ts';
import { Access, type AccessOptions } from './access.ts';
import type { Api, App } from './app.ts';
import { sendProblem } from './problems.ts';
import { routes } from './routes/index.ts';
import { components } from './schemas/components.ts';
import { formLimits } from './uploads.ts';
import { validateStrictly } from './validation.ts';

export interface ServerOptions extends Partial<AccessOptions> {
  stepwell: Client;
  config: Config;
  logger?: FastifyBaseLogger;
}

const { version } = createRequire(import.meta.url)('../../package.json') as { version: string };
const smallestBodyLimit = 32 * 1024 * 1024;
const requestMs = 600_000;
const closingMs = 5000;

/** Nothing that the API sends may be run, framed, cached or guessed at by a browser. */
const safetyHeaders = {
  'content-security-policy': "default-src 'none'; frame-ancestors 'none'; sandbox",
  'x-content-type-options': 'nosniff',
  'cross-origin-resource-policy': 'same-origin',
  'referrer-policy': 'same-origin',
  'cache-control': 'no-store',
};

/** The HTTP API over a client, ready for `listen`. Closing it leaves the client open. */
export async function createServer(options: ServerOptions): Promise<App> {
  const { stepwell, config, logger, host = '127.0.0.1' } = options;
  const bodyLimit = Math.max(smallestBodyLimit, 2 * config.ceilings.ValueSize);
  const app: App = fastify({
    loggerInstance: logger,
    // A path may hold the codec key, so requests are logged by their route, below.
    logController: new LogController({ disableRequestLogging: true }),
    genReqId: () => randomUUID(),
    bodyLimit,
    requestTimeout: requestMs,
    routerOptions: { maxParamLength: 2000 },
    frameworkErrors: sendProblem,
    return503OnClosing: false,
  });
  const access = new Access({ ...options, host });
  const api: Api = { stepwell, config, access, version, signalOf: endWithServer(app) };

  app.addHook('onRequest', async (request, reply) => {
    reply.headers(safetyHeaders);
    access.admit(request);
  });
  app.addHook('onResponse', async ({ method, routeOptions, log }, { statusCode, elapsedTime }) => {
    log.debug({ method, route: routeOptions.url, status: statusCode, ms: Math.round(elapsedTime) }, 'request');
  });
  app.setErrorHandler(sendProblem);
  app.setNotFoundHandler(({ method, url }) => {
    throw new Refusal('not_found', `There is no route ${method} ${url.split('?')[0]}. /openapi.json lists them.`);
  });
  validateStrictly(app);
  await app.register(multipart, { limits: { ...formLimits, fieldSize: bodyLimit } });

  for (const [$id, schema] of Object.entries(components)) app.addSchema({ $id, ...schema });
  await app.register(swagger, {
    openapi: {
      openapi: '3.1.0',
      info: { title: 'Stepwell', version },
      components: { securitySchemes: { apiKey: { type: 'http', scheme: 'bearer' } } },
      security: access.needsKey ? [{ apiKey: [] }] : [],
    },
    refResolver: { buildLocalReference: ({ $id }) => String($id) },
  });
  for (const add of routes) app.register(async (scope) => add(scope, api));
  return app;
}

/** Streams and waits end when the server stops; other requests get a few seconds to finish. */
function endWithServer(app: App): Api['signalOf'] {
  const open = new Set<AbortController>();
  let closing = false;
  app.addHook('preClose', async () => {
    closing = true;
    for (const request of open) request.abort();
    const deadline = Date.now() + closingMs;
    const sweep = setInterval(() => {
      if (Date.now() > deadline) app.server.closeAllConnections();
      else app.server.closeIdleConnections();
    }, 25).unref();
    app.server.once('close', () => clearInterval(sweep));
  });
  return ({ raw }: FastifyReply) => {
    if (closing || raw.destroyed) return AbortSignal.abort();
    const request = new AbortController();
    open.add(request);
    raw.once('close', () => {
      open.delete(request);
      request.abort();
    });
    return request.signal;
  };
}
