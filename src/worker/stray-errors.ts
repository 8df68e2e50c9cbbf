import { inspect } from 'node:util';
import { redact } from '../activities/tools/secrets.ts';
import type { Config } from '../config/config.ts';

/**
 * For a process that is Stepwell's own, where users' tools run beside other runs' calls. A promise that a tool forgot
 * must not end those, and Node's own report of an error would show any secret in it.
 */
export function reportStrayErrors(config: Config, report: (text: string) => void): void {
  process.on('unhandledRejection', (reason) => report(redact(config, inspect(reason))));
  process.on('uncaughtException', (error) => {
    report(redact(config, inspect(error)));
    process.exit(1);
  });
}
