import { accessSync, constants, createWriteStream, mkdirSync, renameSync, rmSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, join, resolve } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { messageOf } from '../../plan/failure.ts';
import { lock } from './lock.ts';
import { reasonIn, spawnTethered } from './tethered.ts';

interface FindOptions {
  env: Record<string, string | undefined>;
  onProgress(line: string): void;
}

/** Puts the binary somewhere under `folder`, and gives its path. */
interface Source {
  name: string;
  fetch(folder: string): Promise<string>;
}

const version = '1.7.0';
const suffix = process.platform === 'win32' ? '.exe' : '';
const filename = `temporal${suffix}`;
const downloadTimeoutMs = 600_000;

/** The path of the Temporal CLI: the one named, else the one on PATH, else the user's cached one, installed once. */
export async function findTemporal({ env, onProgress }: FindOptions): Promise<string> {
  const named = env.STEPWELL_TEMPORAL_BIN;
  if (named) {
    if (isProgram(named)) return resolve(named);
    throw new Error(`STEPWELL_TEMPORAL_BIN names ${named}, which is not a program. Point it at the Temporal CLI.`);
  }
  const folder = join(cacheFolder(env), `temporal-${version}`);
  const cached = join(folder, filename);
  const found = onPath('temporal', env) ?? [cached].find(isProgram);
  if (found) return found;
  mkdirSync(folder, { recursive: true });
  const unlock = await lock(join(folder, 'install.lock'), () =>
    onProgress('Waiting for another command to finish installing Temporal…'),
  );
  try {
    if (!isProgram(cached)) await install(cached, join(folder, 'partial'), { env, onProgress });
    return cached;
  } finally {
    unlock();
  }
}

/** The binary takes its final name only once it has run, so an interrupted install leaves nothing that is used. */
async function install(target: string, scratch: string, { env, onProgress }: FindOptions): Promise<void> {
  const clear = (): void => rmSync(scratch, { recursive: true, force: true });
  const failures: string[] = [];
  for (const source of sources(env)) {
    onProgress(`Installing Temporal ${version} from ${source.name}. This happens once…`);
    clear();
    mkdirSync(scratch);
    try {
      const binary = await source.fetch(scratch);
      await run(binary, ['--version'], env);
      renameSync(binary, target);
      return;
    } catch (error) {
      failures.push(`  From ${source.name}: ${messageOf(error instanceof Error ? (error.cause ?? error) : error)}`);
    } finally {
      clear();
    }
  }
  throw new Error(
    [
      'Stepwell needs the Temporal CLI and could not install it.',
      ...failures,
      'Install it with "brew install temporal" or "conda install -c conda-forge temporalio-cli", or from',
      'https://docs.temporal.io/cli. Then put it on PATH or set STEPWELL_TEMPORAL_BIN to it.',
      'To use a Temporal server that is already running, set TEMPORAL_ADDRESS instead.',
    ].join('\n'),
  );
}

function sources(env: FindOptions['env']): Source[] {
  const conda = ['micromamba', 'mamba', 'conda'].map((name) => onPath(name, env)).find(Boolean);
  return [...(conda ? [condaForge(conda, env)] : []), download(env)];
}

function condaForge(conda: string, env: FindOptions['env']): Source {
  return {
    name: 'conda-forge',
    async fetch(folder: string): Promise<string> {
      const prefix = join(folder, 'env');
      const channel = ['--override-channels', '-c', 'conda-forge'];
      await run(conda, ['create', '-y', '-q', '-p', prefix, ...channel, `temporalio-cli=${version}`], env);
      const binary = ['bin', 'Library/bin'].map((bin) => join(prefix, bin, filename)).find(isProgram);
      if (!binary) throw new Error(`the package has no ${filename}`);
      return binary;
    },
  };
}

function download(env: FindOptions['env']): Source {
  const platform = process.platform === 'win32' ? 'windows' : process.platform;
  const arch = process.arch === 'x64' ? 'amd64' : process.arch;
  const url =
    env.STEPWELL_TEMPORAL_DOWNLOAD ||
    `https://temporal.download/cli/archive/v${version}?platform=${platform}&arch=${arch}`;
  return {
    name: new URL(url).host,
    async fetch(folder: string): Promise<string> {
      const response = await fetch(url, { signal: AbortSignal.timeout(downloadTimeoutMs) });
      if (!response.ok || !response.body) throw new Error(`the server answered ${response.status}`);
      const archive = join(folder, 'archive');
      await pipeline(response.body, createWriteStream(archive));
      // The archive is a zip on Windows, whose tar reads those too.
      await run('tar', ['-xf', archive, '-C', folder, filename], env);
      return join(folder, filename);
    },
  };
}

async function run(program: string, args: string[], env: FindOptions['env']): Promise<void> {
  const { ok, output } = await spawnTethered(program, args, env).exited;
  if (!ok) throw new Error(reasonIn(output));
}

function cacheFolder(env: FindOptions['env']): string {
  return resolve(env.XDG_CACHE_HOME || env.LOCALAPPDATA || join(env.HOME || homedir(), '.cache'), 'stepwell');
}

function onPath(name: string, env: FindOptions['env']): string | undefined {
  const folders = (env.PATH ?? env.Path ?? '').split(delimiter).filter(Boolean);
  return folders.map((folder) => resolve(folder, name + suffix)).find(isProgram);
}

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}
