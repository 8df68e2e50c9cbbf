export interface ConfigProblem {
  /** A file's path, or the name of an environment variable or a flag. */
  source: string;
  line?: number;
  column?: number;
  message: string;
}

/** Every mistake in the settings, one a line. */
export class ConfigError extends Error {
  override readonly name = 'ConfigError';

  constructor(readonly problems: ConfigProblem[]) {
    super(problems.map(describe).join('\n'));
  }
}

function describe({ source, line, column, message }: ConfigProblem): string {
  return `${source}${line === undefined ? '' : `:${line}:${column}`}: ${message}`;
}
