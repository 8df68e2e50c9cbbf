import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { type Ceilings, defaultCeilings } from '../plan/limits.ts';
import type { Config } from './config.ts';
import { Environment } from './environment.ts';
import { ConfigError } from './error.ts';
import { ConfigFile } from './file.ts';
import { readMcpServers } from './mcp-servers.ts';
import { parseModelChoice, readModels } from './models.ts';
import { readProviders } from './providers.ts';
import { readTemporal } from './temporal.ts';

export { ConfigError } from './error.ts';
export { configSchema } from './schema.ts';

export interface LoadOptions {
  /** Default: `STEPWELL_CONFIG`, else `stepwell.yaml` in `cwd` if there is one. */
  file?: string;
  cwd?: string;
  env?: Record<string, string | undefined>;
}

/** Merges the file, `.env` and the environment. Throws a `ConfigError` that lists every mistake. */
export function loadConfig(options: LoadOptions = {}): Config {
  const cwd = resolve(options.cwd ?? '.');
  const env = new Environment(cwd, options.env ?? process.env);
  const named = options.file ?? env.get('STEPWELL_CONFIG');
  const usual = ['stepwell.yaml', 'stepwell.yml'].map((name) => resolve(cwd, name));
  const file = new ConfigFile(named === undefined ? usual.find(existsSync) : resolve(cwd, named));
  const { Secrets = [], Variables = {}, AllowHosts = [], Tools } = file.written;
  const providers = readProviders(file, env);
  const database = readDatabase(file, env);
  const config: Config = {
    ...(file.path && { file: file.path }),
    home: resolve(cwd, env.get('STEPWELL_HOME') ?? '.stepwell'),
    env: env.values,
    providers,
    ...readModels(file, providers),
    ceilings: readCeilings(file),
    variables: Object.fromEntries(Object.entries(Variables).map(([name, value]) => [name, String(value)])),
    secrets: Secrets,
    allowHosts: AllowHosts,
    ...(Tools && { tools: file.existingPath('Tools', Tools) }),
    mcpServers: readMcpServers(file),
    temporal: readTemporal(file, env),
    ...(database && { database }),
  };
  for (const [i, host] of AllowHosts.entries()) {
    if (host.includes('://')) file.report(`AllowHosts[${i}]`, `AllowHosts takes a host, not a URL such as "${host}".`);
  }
  overrideDefaultModel(config, env);
  const problems = [...file.problems.sort((a, b) => (a.line ?? 0) - (b.line ?? 0)), ...env.problems];
  if (problems.length) throw new ConfigError(problems);
  return config;
}

function overrideDefaultModel(config: Config, env: Environment): void {
  const choice = env.get('STEPWELL_MODEL');
  try {
    if (choice) config.models.Default = parseModelChoice('STEPWELL_MODEL', choice, config);
  } catch (error) {
    if (!(error instanceof ConfigError)) throw error;
    env.problems.push(...error.problems);
  }
}

function readCeilings(file: ConfigFile): Ceilings {
  const written = Object.entries<unknown>(file.written.Ceilings ?? {}).map(([name, value]) => [
    name,
    typeof value === 'string' ? file.duration(`Ceilings.${name}`, value) : value,
  ]);
  return { ...defaultCeilings, ...Object.fromEntries(written) };
}

/** The URL holds a password, so no message quotes it. */
function readDatabase(file: ConfigFile, env: Environment): string | undefined {
  const written = file.written.Database;
  const override = 'STEPWELL_DATABASE_URL';
  const variable = env.get(override) ? override : typeof written === 'object' ? written.Secret : undefined;
  const url = variable ? (env.get(variable) ?? '') : written;
  if (typeof url !== 'string') return undefined;
  if (/^postgres(ql)?:\/\//.test(url)) return url;
  const form = 'must be a URL that starts with postgres://.';
  if (variable) env.report(variable, url ? `It ${form}` : 'It is not set, and Database names it.');
  else file.report('Database', `Database ${form}`);
  return undefined;
}
