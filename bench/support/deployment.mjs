import { randomUUID } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { connect, createWorker, loadConfig } from '../../dist/index.js';

/** A client and a worker with default settings, on a task queue of their own. `mock` holds the mock's URLs. */
export async function openDeployment({ folder, address, mock, database, withWorker = true }) {
  const settings = {
    Providers: { mock: { Kind: 'OpenAICompatible', BaseUrl: mock.model } },
    Models: { Default: ['mock/quick'] },
    Temporal: { Address: address, TaskQueue: `stepwell-${randomUUID()}` },
    Database: database,
  };
  writeFileSync(join(folder, 'stepwell.yaml'), stringify(settings));
  const config = loadConfig({ cwd: folder, env: {} });
  const [client, worker] = await Promise.all([connect({ config }), withWorker && createWorker({ config })]);
  return { folder, config, client, stop: () => client.close().then(worker.stop) };
}

/** A workflow, given as an object, as the file that `push` takes. */
export function sourceOf(workflow) {
  return {
    file: `${workflow.name ?? workflow.Workflow}.yaml`,
    text: stringify(workflow, { aliasDuplicateObjects: false }),
  };
}

/** Gives the run once it is at rest, and throws unless it has that status. */
export async function settled(handle, status = 'completed', signal = undefined) {
  const run = await (await handle).result({ signal });
  if (run.status !== status) throw new Error(`The run is ${run.status}, not ${status}. ${run.error?.message ?? ''}`);
  return run;
}
