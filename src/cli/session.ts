import { constants } from 'node:os';
import type { Command } from 'commander';
import type { ConnectOptions } from '../client/connect.ts';
import type { Config } from '../config/config.ts';
import { loadConfig } from '../config/load.ts';
import type { Client } from '../evals/connect.ts';
import { note } from './terminal.ts';

export interface GlobalFlags {
  json?: boolean;
  config?: string;
  url?: string;
}

/** The folder's settings. With `url`, that server's own apply to all but the API key. */
export type CommandConfig = Config & { url?: string };

/** What a command works with. */
export interface Session {
  stepwell: Client;
  config: CommandConfig;
  json: boolean;
  /** Aborts on Ctrl-C or SIGTERM. */
  signal: AbortSignal;
}

const patienceMs = 1000;

export function configOf(command: Command): CommandConfig {
  const { config: file, url } = command.optsWithGlobals<GlobalFlags>();
  return { ...loadConfig({ file }), url };
}

/** Runs `work` with a client, and closes it. A first Ctrl-C aborts `signal`; a second ends the command at once. */
export async function withSession(
  command: Command,
  work: (session: Session) => Promise<void>,
  options: Pick<ConnectOptions, 'anySettings'> = {},
): Promise<void> {
  const config = configOf(command);
  const { connect } = await import('../evals/connect.ts');
  const stepwell = await connect({
    config,
    url: config.url,
    apiKey: config.env.STEPWELL_API_KEY,
    onProgress: (line) => note(line, 'dim'),
    ...options,
  });
  const stopping = new AbortController();
  let closing = false;
  for (const name of ['SIGINT', 'SIGTERM'] as const) {
    process.on(name, () => {
      const code = 128 + constants.signals[name];
      if (closing || stopping.signal.aborted) process.exit(code);
      process.exitCode = code;
      stopping.abort();
    });
  }
  try {
    const json = Boolean(command.optsWithGlobals<GlobalFlags>().json);
    await work({ stepwell, config, json, signal: stopping.signal });
  } catch (error) {
    if (!stopping.signal.aborted) throw error;
  } finally {
    closing = true;
    const slow = setTimeout(() => note('Letting calls in flight finish. Ctrl-C stops at once.', 'dim'), patienceMs);
    await stepwell.close();
    clearTimeout(slow);
  }
}
