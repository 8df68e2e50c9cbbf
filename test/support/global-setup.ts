import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { findTemporal } from '../../src/worker/host/binary.ts';
import { startServer } from '../../src/worker/host/server.ts';

/** One real Temporal server for the whole suite. Each test file has a task queue and a store of its own. */
export default async function setup({ provide }) {
  const binary = await findTemporal({ env: process.env, onProgress: console.error });
  const folder = mkdtempSync(join(tmpdir(), 'stepwell-temporal-'));
  const server = await startServer({ binary, folder });
  provide('temporalAddress', server.address);
  provide('temporalBinary', binary);
  return async () => {
    await server.stop();
    rmSync(folder, { recursive: true, force: true });
  };
}
