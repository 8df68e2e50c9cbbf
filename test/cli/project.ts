import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { vi } from 'vitest';

const main = createRequire(import.meta.url).resolve('#dist/cli/main.js');

// Each test starts several servers, one after another, beside those of the other tests.
vi.setConfig({ testTimeout: 240_000 });

export const eventually = (check) => vi.waitFor(check, { timeout: 120_000, interval: 50 });

/**
 * A user's folder, with a path too long for a socket, and a service that echoes each JSON body. `files` maps the
 * service's URL to the folder's files. The service keeps a request to a path in `held` open until `release`.
 */
export async function project(onTestFinished, files) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'stepwell-cli-')));
  const folder = join(root, 'a long folder name '.repeat(6).trim());
  mkdirSync(folder);
  const received = [];
  const held = new Map();
  const service = createServer(async (request, response) => {
    const body = await text(request);
    const { pathname } = new URL(request.url, 'http://service');
    received.push(pathname);
    await held.get(pathname)?.promise;
    response.setHeader('content-type', 'application/json').end(body || '{}');
  }).listen(0, '127.0.0.1');
  await once(service, 'listening');
  for (const [name, content] of Object.entries(files(`http://127.0.0.1:${service.address().port}`))) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }

  const children = [];
  const { PATH, HOME, XDG_CACHE_HOME, STEPWELL_TEMPORAL_BIN } = process.env;
  const start = (args, env = {}) => {
    const child = spawn(process.execPath, [main, ...args], {
      cwd: folder,
      env: { PATH, HOME, XDG_CACHE_HOME, STEPWELL_TEMPORAL_BIN, ...env },
    });
    children.push(child);
    const seen = { stdout: '', stderr: '' };
    for (const name of Object.keys(seen)) child[name].setEncoding('utf8').on('data', (part) => (seen[name] += part));
    const ended = once(child, 'close').then(([code]) => ({ code, ...seen }));
    return { child, seen, ended };
  };
  /** The host and the server, which both name the folder. */
  const processes = () =>
    execFileSync('ps', ['-eww', '-o', 'pid=,args='], { encoding: 'utf8' })
      .split('\n')
      .filter((line) => line.includes(folder));

  onTestFinished(() => {
    for (const child of children) child.kill('SIGKILL');
    service.close().closeAllConnections();
    rmSync(root, { recursive: true, maxRetries: 5 });
  });
  return {
    root,
    folder,
    received,
    start,
    processes,
    run: (...args) => start(args).ended,
    async json(...args) {
      const { code, stdout } = await start([...args, '--json']).ended;
      return { code, value: JSON.parse(stdout) };
    },
    hold(path) {
      let release = () => {};
      held.set(path, { promise: new Promise((resolve) => (release = resolve)) });
      return release;
    },
  };
}
