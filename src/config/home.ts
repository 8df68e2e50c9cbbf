import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf } from '../plan/failure.ts';
import type { Config } from './config.ts';
import { ConfigError } from './error.ts';

/** Creates the state folder, private to the user and ignored by git. */
export function ensureHome({ home }: Pick<Config, 'home'>): void {
  try {
    mkdirSync(home, { recursive: true, mode: 0o700 });
    const ignore = join(home, '.gitignore');
    if (!existsSync(ignore)) writeFileSync(ignore, '*\n');
  } catch (error) {
    const message = `The state folder cannot be written (${messageOf(error)}). STEPWELL_HOME moves it.`;
    throw new ConfigError([{ source: home, message }]);
  }
}
