import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createRequire } from 'node:module';
import { vi } from 'vitest';

const main = createRequire(import.meta.url).resolve('#dist/cli/main.js');

export const eventually = (check) => vi.waitFor(check, { timeout: 120_000, interval: 50 });

/** `stepwell` commands, as processes that this file's tests own. */
export class Processes {
  #children = [];

  spawn(folder, args, env = {}) {
    const { PATH, HOME, XDG_CACHE_HOME, STEPWELL_TEMPORAL_BIN } = process.env;
    const child = spawn(process.execPath, [main, ...args], {
      cwd: folder,
      env: { PATH, HOME, XDG_CACHE_HOME, STEPWELL_TEMPORAL_BIN, ...env },
    });
    this.#children.push(child);
    const seen = { stdout: '', stderr: '' };
    for (const name of Object.keys(seen)) child[name].setEncoding('utf8').on('data', (part) => (seen[name] += part));
    const ended = once(child, 'close').then(([code]) => ({ code, ...seen }));
    return { child, seen, ended };
  }

  /** Starts `serve` or `worker` on a free port, and resolves when it has said where it listens. */
  async start(folder, args, env = {}) {
    const { child, seen, ended } = this.spawn(folder, [...args, '--port', '0', '--json'], env);
    const [line] = await Promise.race([
      vi.waitUntil(() => /^\{.*"url":.*\}$/m.exec(`${seen.stdout}\n${seen.stderr}`), { timeout: 120_000 }),
      ended.then(({ stderr }) => Promise.reject(new Error(stderr))),
    ]);
    const { url, uiUrl } = JSON.parse(line);
    return {
      url,
      uiUrl,
      seen,
      ended,
      stop(signal = 'SIGTERM') {
        child.kill(signal);
        return ended;
      },
      /** The sum of the series whose name and labels start with `prefix`. */
      async metric(prefix) {
        const lines = (await (await fetch(`${url}/metrics`)).text()).split('\n');
        return lines.reduce((sum, row) => sum + (row.startsWith(prefix) ? Number(row.split(' ').at(-1)) : 0), 0);
      },
    };
  }

  killAll() {
    for (const child of this.#children) child.kill('SIGKILL');
  }
}

/** A promise, with the function that resolves it. */
export function gate() {
  let open = () => {};
  return { opened: new Promise((resolve) => (open = resolve)), open };
}
