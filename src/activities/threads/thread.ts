import { createRequire } from 'node:module';
import { pathToFileURL } from 'node:url';
import { getHeapStatistics } from 'node:v8';
import { parentPort } from 'node:worker_threads';
import { type Failure, FailureError, messageOf } from '../../plan/failure.ts';

export interface Request {
  module: string;
  exportName: string;
  args: unknown[];
}

export type Outcome = { value: unknown } | { failure: Failure } | { error: string };
export type Report = 'started' | { outcome: Outcome; heldBytes: number };

type Exports = Record<string, unknown>;

const modules = new Map<string, Exports>();

async function load(module: string): Promise<Exports> {
  const loaded: Exports =
    modules.get(module) ??
    (await import(pathToFileURL(createRequire(import.meta.url).resolve(`#dist/${module}`)).href));
  modules.set(module, loaded);
  return loaded;
}

function report(outcome: Outcome): void {
  const heap = getHeapStatistics();
  parentPort?.postMessage({ outcome, heldBytes: heap.total_physical_size + heap.external_memory } satisfies Report);
}

parentPort?.on('message', async ({ module, exportName, args }: Request) => {
  try {
    const task = (await load(module))[exportName];
    if (typeof task !== 'function') throw new Error(`${module} exports no function named ${exportName}.`);
    parentPort?.postMessage('started' satisfies Report);
    report({ value: await task(...args) });
  } catch (error) {
    report(error instanceof FailureError ? { failure: error.failure } : { error: messageOf(error) });
  }
});
