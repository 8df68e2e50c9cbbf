import { execFile, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { chownSync, existsSync, mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import pg from 'pg';

const debian = '/usr/lib/postgresql';
const nobody = 65534;

/** The folder of Postgres's programs, on PATH or where Debian puts them; undefined if it is not installed. */
export const postgresFolder = [
  ...(process.env.PATH ?? '').split(delimiter),
  ...(existsSync(debian) ? readdirSync(debian).map((version) => join(debian, version, 'bin')) : []),
].find((folder) => existsSync(join(folder, 'initdb')) && existsSync(join(folder, 'postgres')));

/** Tests on Postgres are skipped on a machine without it, except in CI, where they fail. */
export const noPostgres = !postgresFolder && !process.env.CI;

export async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await new Promise((resolve) => server.close(resolve));
  return port;
}

/** A real Postgres on loopback. `stop('SIGQUIT')` is a crash; `start` brings it back on the same port and data. */
export async function startPostgres() {
  if (!postgresFolder) throw new Error('Postgres is not installed: no initdb was found.');
  const folder = mkdtempSync(join(tmpdir(), 'stepwell-postgres-'));
  // Postgres refuses to run as root.
  const user = process.getuid?.() === 0 ? { uid: nobody, gid: nobody } : {};
  if (user.uid) chownSync(folder, nobody, nobody);
  const options = { ...user, cwd: folder };
  const data = join(folder, 'data');
  const init = ['-D', data, '-U', 'stepwell', '-A', 'trust', '-E', 'UTF8', '--locale=C', '--no-sync'];
  await promisify(execFile)(join(postgresFolder, 'initdb'), init, options);
  const port = await freePort();
  const urlOf = (database) => `postgres://stepwell@127.0.0.1:${port}/${database}`;
  let server = null;

  async function query(text) {
    const client = new pg.Client(urlOf('postgres'));
    await client.connect();
    await client.query(text).finally(() => client.end());
  }

  async function start() {
    const settings = ['listen_addresses=127.0.0.1', 'unix_socket_directories=', 'max_connections=200'];
    const args = ['-D', data, '-p', String(port), ...settings.flatMap((setting) => ['-c', setting])];
    server = spawn(join(postgresFolder, 'postgres'), args, { ...options, stdio: 'ignore' });
    for (let tries = 0; ; tries++) {
      try {
        return await query('select 1');
      } catch (error) {
        if (tries > 600 || server.exitCode !== null) throw error;
        await sleep(50);
      }
    }
  }

  async function stop(signal = 'SIGINT') {
    if (server.exitCode !== null || server.signalCode !== null) return;
    server.kill(signal);
    await once(server, 'exit');
  }

  await start();
  return {
    start,
    stop,
    async newDatabase() {
      const name = `test_${randomUUID().replaceAll('-', '')}`;
      await query(`create database ${name}`);
      return urlOf(name);
    },
    async close() {
      await stop('SIGQUIT');
      rmSync(folder, { recursive: true, force: true });
    },
  };
}
