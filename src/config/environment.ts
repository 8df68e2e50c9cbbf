import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'dotenv';
import type { Config } from './config.ts';
import type { ConfigProblem } from './error.ts';
import { readText } from './file.ts';

/** The environment with the folder's `.env` beneath it, and the mistakes found in it. */
export class Environment {
  readonly problems: ConfigProblem[] = [];
  readonly values: Config['env'];

  constructor(
    readonly cwd: string,
    env: Config['env'],
  ) {
    const path = join(cwd, '.env');
    // A folder of that name is usually a Python virtual environment.
    const written = existsSync(path) && !statSync(path).isDirectory() ? parse(readText(path)) : {};
    this.values = { ...written, ...Object.fromEntries(Object.entries(env).filter(([, value]) => value !== undefined)) };
  }

  /** An empty variable counts as unset. */
  get(name: string): string | undefined {
    return this.values[name]?.trim() || undefined;
  }

  report(source: string, message: string): void {
    this.problems.push({ source, message });
  }
}
