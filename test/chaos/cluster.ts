import { fork } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { inject } from 'vitest';
import { startServer } from '../../src/worker/host/server.ts';
import { freePort, startPostgres } from '../support/postgres.ts';
import { Deployment } from '../support/stepwell.ts';

/** Starts a worker process for a deployment. */
export async function forkWorker({ folder }, options = {}) {
  const child = fork(new URL('worker.mjs', import.meta.url), [JSON.stringify(options)], {
    cwd: folder,
    env: {},
    execArgv: [],
    stdio: ['ignore', 'ignore', process.env.CHAOS_LOG ? 'inherit' : 'ignore', 'ipc'],
  });
  const exited = once(child, 'exit');
  const isReady = await Promise.race([once(child, 'message').then(() => true), exited.then(() => false)]);
  const kill = async () => {
    child.kill('SIGKILL');
    await exited;
  };
  return { child, isReady, kill };
}

/** Temporal, Postgres and workers that are all this test's own, and so may be killed. */
export class Cluster {
  workers = new Set();
  /** Workers that ended without being killed. */
  died = 0;
  #folder = mkdtempSync(join(tmpdir(), 'stepwell-chaos-'));
  #port = 0;

  async start(workers) {
    this.#port = await freePort();
    [this.postgres] = await Promise.all([startPostgres(), this.startTemporal()]);
    const config = { Database: await this.postgres.newDatabase(), Temporal: { Address: this.temporal.address } };
    this.deployment = await new Deployment({ config, worker: false }).start();
    await Promise.all(Array.from({ length: workers }, () => this.addWorker()));
    return this;
  }

  async startTemporal() {
    this.temporal = await startServer({ binary: inject('temporalBinary'), folder: this.#folder, port: this.#port });
  }

  async addWorker() {
    const worker = await forkWorker(this.deployment);
    if (!worker.isReady) return this.addWorker();
    this.workers.add(worker);
    worker.child.on('exit', () => {
      this.died += Number(this.workers.delete(worker));
    });
  }

  async killWorker(worker) {
    this.workers.delete(worker);
    await worker.kill();
  }

  async stop() {
    await Promise.all([...this.workers].map((worker) => this.killWorker(worker)));
    await this.deployment?.stop();
    await Promise.all([this.temporal?.stop(), this.postgres?.close()]);
    rmSync(this.#folder, { recursive: true, force: true });
  }
}
