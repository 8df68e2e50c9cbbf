import { Command } from 'commander';
import { UsageError } from '../exit.ts';
import {
  explainListening,
  localUrl,
  type ServiceFlags,
  stopRequested,
  withServiceFlags,
  workerOptionsOf,
} from '../service.ts';
import { configOf } from '../session.ts';

const usualPort = 4701;

export const command: Command = withServiceFlags(
  new Command('worker'),
  `for /healthz and /metrics (default: ${usualPort})`,
)
  .description('work runs from a Temporal server; SIGTERM lets calls in flight finish')
  .action(work);

async function work(flags: ServiceFlags): Promise<void> {
  const config = configOf(command);
  if (config.url !== undefined) throw new UsageError('A worker reaches Temporal and the database, not a --url.');
  const stopping = stopRequested();
  const [{ serveProbes, startObservedWorker }, { createLog }] = await Promise.all([
    import('../../worker/operations.ts'),
    import('../../worker/operations-log.ts'),
  ]);
  const log = createLog(flags.logLevel);
  const worker = await startObservedWorker({ config, ...workerOptionsOf(flags) }, log);
  try {
    const { host, port } = flags;
    const probes = await serveProbes(worker, { host, port: port ?? usualPort })
      .catch((error: NodeJS.ErrnoException) => {
        // Several workers on one machine should need no flags.
        if (port === undefined && error.code === 'EADDRINUSE') return serveProbes(worker, { host, port: 0 });
        throw error;
      })
      .catch(explainListening);
    const { address, namespace, taskQueue } = config.temporal;
    log.info({ url: localUrl(probes), temporal: address, namespace, taskQueue }, 'worker.started');
    await Promise.race([stopping, worker.done]);
    log.info('worker.draining');
  } finally {
    await worker.stop();
  }
  log.info('worker.stopped');
}
