import type { Config } from '../config/config.ts';
import { loadConfig } from '../config/load.ts';
import type { FileInfo } from '../plan/file.ts';
import { Refusal } from '../plan/refusal.ts';
import { digestOf } from '../store/digest.ts';
import { describeUpload, maxFileSize, saveFile, uploadsOwner } from '../store/files.ts';
import { listRuns, listWaits } from '../store/reading.ts';
import { getLatest, loadVersion, nameOf } from '../store/versions.ts';
import type { AttachOptions } from '../temporal/host-link.ts';
import { DeploymentLink } from './deployment-link.ts';
import { operationsOf } from './operations.ts';
import { launch, runHandle } from './run-handle.ts';
import type { RunHandle, StartOptions, Stepwell, WorkflowInfo } from './stepwell.ts';
import { workflowsOf } from './workflows.ts';

export { maxFileSize };

export interface ConnectOptions extends AttachOptions {
  /** The settings, or the path of their file. The current folder's if absent. */
  config?: Config | string;
  /** The URL of a `stepwell serve`. The client then needs no settings, database or Temporal of its own. */
  url?: string;
  /** That server's `STEPWELL_API_KEY`. */
  apiKey?: string;
}

export function linkOf(options: ConnectOptions): DeploymentLink {
  const config = typeof options.config === 'object' ? options.config : loadConfig({ file: options.config });
  return new DeploymentLink(config, options);
}

export function clientOf(link: DeploymentLink): Stepwell {
  return {
    workflows: workflowsOf(link),
    runs: {
      start: (workflow, start = {}) => startRun(link, workflow, start),
      get: (id) => runHandle(link, id),
      list: ({ workflow: ref, ...filter } = {}) =>
        link.withStore(async ({ db }) => listRuns(db, { ...filter, workflow: ref && (await nameOf(db, ref)) })),
    },
    waits: { list: (paging = {}) => link.withStore(({ db }) => listWaits(db, paging)) },
    files: {
      async upload(file): Promise<FileInfo> {
        const info = describeUpload(file);
        await link.withStore((store) => store.write((tx) => saveFile(tx, uploadsOwner, { info, bytes: file.bytes })));
        return info;
      },
    },
    ...operationsOf(link),
    close: () => link.close(),
  };
}

async function startRun(
  link: DeploymentLink,
  workflow: string | WorkflowInfo,
  options: StartOptions,
): Promise<RunHandle> {
  const { id, idempotencyKey, start = true, tags, viaApi, model, allowHosts, rehearsal, ...request } = options;
  if (id !== undefined && !/^(?!\.+$)[\w.:@-]{1,128}$/.test(id)) {
    throw new Refusal('invalid_input', 'A run id is up to 128 letters, digits and the characters _ - . : @');
  }
  // Requests are checked against schemas and expressions, which a client that only reads need not load.
  const { checkRun } = await import('../store/admission.ts');
  const version = await link.withStore(({ db }) =>
    typeof workflow === 'string' ? getLatest(db, workflow) : loadVersion(db, workflow.version),
  );
  const { name, access } = version.plan;
  if (viaApi && access === 'manual') {
    throw new Refusal(
      'api_trigger_disabled',
      `${name} cannot be started through the API. Add "- type: api" to its triggerMethods.`,
    );
  }
  const run = {
    id: id ?? (idempotencyKey === undefined ? undefined : `run_${digestOf([name, idempotencyKey]).slice(0, 24)}`),
    version,
    callees: typeof workflow === 'string' ? undefined : workflow.callees,
    request,
    options: { model, allowHosts, rehearsal },
    tags,
    row: start ? undefined : ({ status: 'created' } as const),
  };
  // A request that is refused should not have had to wait for the embedded host to start.
  const insert = await link.withStore((store) => checkRun(store, link.config, run));
  const row = await (start ? launch(link, insert) : link.withStore(insert));
  return runHandle(link, row.id);
}
