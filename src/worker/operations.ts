import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import { setFlagsFromString } from 'node:v8';
import type { Logger } from 'pino';
import type { Registry } from 'prom-client';
import type { Config } from '../config/config.ts';
import { logEvents, temporalLogger } from './operations-log.ts';
import { createMetrics } from './operations-metrics.ts';
import { reportStrayErrors } from './stray-errors.ts';
import { createWorker, type RunningWorker, type WorkerOptions } from './worker.ts';

/** A worker that logs and counts what it does, in a process of Stepwell's own. */
export interface ObservedWorker extends RunningWorker {
  metrics: Registry;
  isDraining(): boolean;
}

export async function startObservedWorker(
  options: WorkerOptions & { config: Config },
  log: Logger,
): Promise<ObservedWorker> {
  // On a large machine, V8 would let each heap grow to four times what is live before it collects.
  setFlagsFromString('--heap-growing-percent=50');
  reportStrayErrors(options.config, (error) => log.error({ error }, 'worker.stray_error'));
  const metrics = createMetrics(options.config);
  const logged = logEvents(log);
  const worker = await createWorker({
    ...options,
    logger: temporalLogger(log),
    observer: {
      called: metrics.called,
      recorded(run, events): void {
        metrics.recorded(run, events);
        logged(run, events);
      },
    },
  });
  let draining = false;
  return {
    ...worker,
    metrics: metrics.registry,
    isDraining: () => draining,
    stop(): Promise<void> {
      draining = true;
      return worker.stop();
    },
  };
}

/** Serves `/healthz` and `/metrics`. Neither holds anything of a run but its workflow's name. */
export async function serveProbes(worker: ObservedWorker, address: { host: string; port: number }): Promise<Server> {
  async function answer(path: string | undefined): Promise<[status: number, type: string, body: string]> {
    if (path === '/metrics') return [200, worker.metrics.contentType, await worker.metrics.metrics()];
    if (path !== '/healthz') return [404, 'text/plain', 'A worker serves /healthz and /metrics.\n'];
    const status = worker.isDraining()
      ? 'draining'
      : await worker
          .check()
          .then(() => 'ok')
          .catch(() => 'unavailable');
    return [status === 'ok' ? 200 : 503, 'application/json', JSON.stringify({ status })];
  }
  const server = createServer(async ({ url }, response) => {
    const [status, type, body] = await answer(url?.split('?')[0]);
    response.writeHead(status, { 'content-type': type }).end(body);
  });
  await once(server.listen(address), 'listening');
  return server;
}
