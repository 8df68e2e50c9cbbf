import { IllegalStateError } from '@temporalio/common';
import { DefaultLogger, type Logger, makeTelemetryFilterString, Runtime } from '@temporalio/worker';

/** Sets up Temporal's runtime, unless the application has. It leaves signals to whoever owns the process. */
export function installRuntime(logger: Logger = new DefaultLogger('ERROR')): void {
  try {
    const logging = { filter: makeTelemetryFilterString({ core: 'ERROR', other: 'ERROR' }), forward: {} };
    Runtime.install({ logger, shutdownSignals: [], telemetryOptions: { logging } });
  } catch (error) {
    if (!(error instanceof IllegalStateError)) throw error;
  }
}
