import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { Command, InvalidArgumentError } from 'commander';
import { isLoopback } from '../../api/access.ts';
import type { ObservedWorker } from '../../worker/operations.ts';
import { UsageError } from '../exit.ts';
import {
  explainListening,
  localUrl,
  type ServiceFlags,
  stopRequested,
  withServiceFlags,
  workerOptionsOf,
} from '../service.ts';
import { type CommandConfig, configOf, type GlobalFlags } from '../session.ts';
import { note, print, table } from '../terminal.ts';

interface Flags extends ServiceFlags {
  worker: boolean;
  publicUrl?: string;
  temporalUiUrl?: string;
}

const usualPort = 4700;

export const command: Command = withServiceFlags(new Command('serve'), `the port (default: ${usualPort})`)
  .description('serve the HTTP API, MCP and the console, with a worker')
  .option('--no-worker', 'leave the work to "stepwell worker" processes')
  .option('--public-url <url>', 'where a proxy in front of it is reached', webUrl)
  .option('--temporal-ui-url <url>', 'where people open the Temporal UI (default: Temporal.UiUrl)', webUrl)
  .action(serve);

async function serve(flags: Flags): Promise<void> {
  const config = configOf(command);
  config.temporal.uiUrl = flags.temporalUiUrl ?? config.temporal.uiUrl;
  const { host, port = usualPort, publicUrl } = flags;
  const apiKey = config.env.STEPWELL_API_KEY || undefined;
  const codecKey = config.env.STEPWELL_CODEC_KEY || randomUUID();
  checkFlags(flags, config, apiKey);
  const stopping = stopRequested();
  const [{ connect }, { createServer }, { createLog }] = await Promise.all([
    import('../../evals/connect.ts'),
    import('../../api/server.ts'),
    import('../../worker/operations-log.ts'),
  ]);
  const log = createLog(flags.logLevel);
  const stepwell = await connect({
    config,
    ui: true,
    onProgress: (line) => note(line, 'dim'),
    // Read when the embedded server starts, by which time the port is known.
    get codecEndpoint(): string {
      return localUrl(app.server) + (apiKey ? `/codec/${encodeURIComponent(codecKey)}` : '');
    },
  });
  const app = await createServer({ stepwell, config, logger: log, host, apiKey, codecKey, publicUrl });
  let worker: ObservedWorker | undefined;
  try {
    if (config.temporal.address && flags.worker) {
      const { startObservedWorker } = await import('../../worker/operations.ts');
      worker = await startObservedWorker({ config, ...workerOptionsOf(flags) }, log);
      const { metrics } = worker;
      app.get('/metrics', { schema: { hide: true } }, async (_, reply) =>
        reply.type(metrics.contentType).send(await metrics.metrics()),
      );
    }
    await app.listen({ host, port }).catch(explainListening);
    const embedded = config.temporal.address ? undefined : await stepwell.attach();
    stepwell.experiments.serve((error) => log.warn({ err: error }, 'experiment.interrupted'));
    announce(localUrl(app.server), embedded?.uiUrl ?? config.temporal.uiUrl);
    const lost = embedded && once(embedded.ended, 'abort');
    await Promise.race([stopping, lost ?? worker?.done ?? stopping]);
    embedded?.ended.throwIfAborted();
    log.info('server.stopping');
  } finally {
    await Promise.all([app.close(), worker?.stop()]).finally(() => stepwell.close());
  }
}

function webUrl(text: string): string {
  if (/^https?:$/.test(URL.parse(text)?.protocol ?? '')) return text;
  throw new InvalidArgumentError('It must be a URL that starts with http:// or https://.');
}

function checkFlags(flags: Flags, { temporal, url }: CommandConfig, apiKey: string | undefined): void {
  if (url !== undefined) throw new UsageError('serve takes no --url. Set its address with --host and --port.');
  if (flags.temporalUiUrl && !temporal.address)
    throw new UsageError('The embedded server has a UI of its own, so --temporal-ui-url needs TEMPORAL_ADDRESS.');
  if (!apiKey && (!isLoopback(flags.host) || flags.publicUrl)) {
    throw new UsageError(`Set STEPWELL_API_KEY to serve at ${flags.publicUrl ?? flags.host}: other machines reach it.`);
  }
  const tunesWorker = Object.values(workerOptionsOf(flags)).some(Boolean);
  if (tunesWorker && !flags.worker) throw new UsageError("With --no-worker, give the worker's flags to the workers.");
  if (!temporal.address && (tunesWorker || !flags.worker)) {
    throw new UsageError(
      "The embedded server always has a worker of its own. For --no-worker or a worker's flags, set TEMPORAL_ADDRESS.",
    );
  }
}

function announce(url: string, uiUrl: string | undefined): void {
  if (command.optsWithGlobals<GlobalFlags>().json) print(JSON.stringify({ url, uiUrl: uiUrl ?? null }));
  else {
    const ui = uiUrl ? [['Temporal UI', uiUrl]] : [];
    print(table([['Console', url], ['HTTP API', `${url}/openapi.json`], ['MCP', `${url}/mcp`], ...ui]));
  }
}
