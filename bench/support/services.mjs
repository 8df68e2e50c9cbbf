import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { findTemporal } from '../../dist/worker/host/binary.js';
import { startServer } from '../../dist/worker/host/server.js';
import { startChild } from './child.mjs';

/** Starts what a benchmark needs, all on loopback, and ends it in reverse order. */
class Services {
  #endings = [];

  atEnd(ending) {
    this.#endings.push(ending);
  }

  folder() {
    const folder = mkdtempSync(join(tmpdir(), 'stepwell-bench-'));
    this.atEnd(() => rmSync(folder, { recursive: true, force: true }));
    return folder;
  }

  /** The embedded server with its own settings, which sync every commit. Gives its address. */
  async temporal() {
    const binary = await findTemporal({ env: process.env, onProgress: console.error });
    const server = await startServer({ binary, folder: this.folder() });
    this.atEnd(server.stop);
    return server.address;
  }

  /** Postgres with its defaults, which sync every commit. */
  async postgres() {
    const { call } = await this.child(new URL('postgres.mjs', import.meta.url));
    return { newDatabase: () => call('newDatabase') };
  }

  async child(url, settings) {
    const child = await startChild(url, settings);
    this.atEnd(child.stop);
    return child;
  }

  /** The mock model and tools, in a process of their own. */
  async mock() {
    const { call, started } = await this.child(new URL('mock.mjs', import.meta.url));
    return { urls: started, reset: () => call('reset'), received: () => call('received') };
  }

  async end() {
    while (this.#endings.length) await Promise.resolve().then(this.#endings.pop()).catch(console.error);
  }
}

/** Runs a whole script. What it started is ended whether it finishes, fails or is interrupted. */
export async function withServices(script) {
  const services = new Services();
  for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => services.end().then(() => process.exit(130)));
  try {
    await script(services);
  } finally {
    await services.end();
  }
}
