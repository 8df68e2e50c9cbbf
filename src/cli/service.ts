import type { AddressInfo, Server } from 'node:net';
import { constants } from 'node:os';
import { type Command, InvalidArgumentError, Option } from 'commander';
import type { WorkerOptions } from '../worker/worker.ts';
import { UsageError } from './exit.ts';
import { wholeNumber } from './request.ts';

const logLevels = ['debug', 'info', 'warn', 'error'] as const;

/** What `serve` and `worker` share. */
export interface ServiceFlags {
  host: string;
  port?: number;
  logLevel: (typeof logLevels)[number];
  concurrency?: number;
  workflowTasks?: number;
  cachedTurns?: number;
  drainSeconds?: number;
}

export function withServiceFlags(command: Command, port: string): Command {
  return command
    .option('--port <port>', `${port}; 0 takes a free one`, portNumber)
    .option('--host <address>', 'the address to bind to', '127.0.0.1')
    .option('--concurrency <n>', "the worker's most calls at once (default: 256)", wholeNumber)
    .option('--workflow-tasks <n>', 'the most turns that it advances at once (default: 40)', wholeNumber)
    .option('--cached-turns <n>', 'the most turns that it keeps in memory (default: 500)', wholeNumber)
    .option('--drain-seconds <n>', 'how long SIGTERM lets calls finish (default: 600)', wholeNumber)
    .addOption(new Option('--log-level <level>', 'of the JSON log on stderr').choices(logLevels).default('info'));
}

export function workerOptionsOf({
  concurrency,
  workflowTasks,
  cachedTurns,
  drainSeconds,
}: ServiceFlags): WorkerOptions {
  return { calls: concurrency, workflowTasks, cachedTurns, drainMs: drainSeconds && drainSeconds * 1000 };
}

function portNumber(text: string): number {
  if (!/^\d{1,5}$/.test(text) || Number(text) > 65_535) throw new InvalidArgumentError('It must be from 0 to 65535.');
  return Number(text);
}

export function explainListening(error: NodeJS.ErrnoException & { port?: number }): never {
  if (error.code === 'EADDRINUSE') throw new UsageError(`Port ${error.port} is in use. Choose another with --port.`);
  throw error;
}

/** Where a server is reached from its own machine. */
export function localUrl(server: Server): string {
  const { address, family, port } = server.address() as AddressInfo;
  const host = ['0.0.0.0', '::'].includes(address) ? '127.0.0.1' : family === 'IPv6' ? `[${address}]` : address;
  return `http://${host}:${port}`;
}

/** Resolves at the first SIGINT or SIGTERM. A second ends the process at once. */
export function stopRequested(): Promise<void> {
  return new Promise((resolve) => {
    let asked = false;
    for (const name of ['SIGINT', 'SIGTERM'] as const) {
      process.on(name, () => {
        if (asked) process.exit(128 + constants.signals[name]);
        asked = true;
        resolve();
      });
    }
  });
}
