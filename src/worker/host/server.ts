import { once } from 'node:events';
import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../plan/failure.ts';
import { searchAttributes } from '../../plan/turn.ts';
import { accepts } from './probe.ts';
import { reasonIn, spawnTethered } from './tethered.ts';

export interface ServerOptions {
  binary: string;
  /** Where its database is kept. */
  folder: string;
  ui?: boolean;
  codecEndpoint?: string;
  /** Default: a free one. */
  port?: number;
  namespace?: string;
}

export interface Server {
  address: string;
  uiUrl?: string;
  /** Resolves with the likely reason when the server has ended, however it did. */
  exited: Promise<string>;
  stop(): Promise<void>;
}

const loopback = '127.0.0.1';
const startTimeoutMs = 60_000;
const retentionSeconds = 30 * 24 * 3600;
const keywordType = 2;

const settings = {
  // At the default, each task waits 50 ms.
  'history.transferProcessorMaxPollRPS': 10_000,
  'history.timerProcessorMaxPollRPS': 10_000,
  'history.timerProcessorMaxTimeShift': '10ms',
  // A run's next turn has the same Workflow Id, and may follow at once.
  'history.workflowIdReuseMinimalInterval': '0s',
  // The server often lives for a second. Finished tasks that it has not yet deleted are read again at every start.
  'history.transferProcessorUpdateAckInterval': '500ms',
  'history.timerProcessorUpdateAckInterval': '500ms',
  'history.visibilityProcessorUpdateAckInterval': '500ms',
  'system.enableActivityEagerExecution': true,
  'system.enableEagerWorkflowStart': true,
  'matching.numTaskqueueReadPartitions': 1,
  'matching.numTaskqueueWritePartitions': 1,
  'frontend.enableServerVersionCheck': false,
};

/** Starts Temporal on loopback. It ends with this process, and every write that it acknowledged is on disk. */
export async function startServer(options: ServerOptions): Promise<Server> {
  // Another program can take a free port before the server binds it.
  for (let tries = 1; ; tries++) {
    try {
      return await launch(options);
    } catch (error) {
      if (tries === 3 || !/address already in use/.test(messageOf(error))) throw error;
    }
  }
}

async function launch(options: ServerOptions): Promise<Server> {
  const { binary, folder, ui, codecEndpoint, namespace = 'default' } = options;
  const database = join(folder, 'temporal.db');
  const unfinished = join(folder, 'temporal.unfinished');
  // Temporal sets a database up only if its file is absent, so one whose first start was cut short has to go.
  const first = !existsSync(database) || existsSync(unfinished);
  if (first) {
    mkdirSync(folder, { recursive: true });
    writeFileSync(unfinished, '');
    for (const part of ['', '-wal', '-shm', '-journal']) rmSync(database + part, { force: true });
  }
  const [port, uiPort] = await Promise.all([options.port ?? freePort(), freePort()]);
  // A new namespace's retention must reach the server's cache before the first run ends.
  const mayBeNew = first || namespace !== 'default';
  const dynamic = { ...settings, ...(mayBeNew && { 'system.namespaceCacheRefreshInterval': '100ms' }) };
  const args = [
    ...['server', 'start-dev', '--ip', loopback, '--port', String(port), '--namespace', namespace],
    ...['--db-filename', database, '--sqlite-pragma', 'journal_mode=wal', '--sqlite-pragma', 'synchronous=2'],
    ...['--log-level', 'error'],
    ...(ui ? ['--ui-port', String(uiPort)] : ['--headless']),
    ...(ui && codecEndpoint ? ['--ui-codec-endpoint', codecEndpoint] : []),
    ...Object.entries(dynamic).flatMap(([key, value]) => ['--dynamic-config-value', `${key}=${JSON.stringify(value)}`]),
  ];
  // The server needs none of the user's keys, and their TEMPORAL_ variables are meant for clients.
  const { PATH, HOME, TMPDIR, SystemRoot } = process.env;
  // At each start it hashes its own binary, of some 600 MB. FIPS mode makes that SHA-256, which CPUs speed up, not MD5.
  const tuning = { GOGC: '200', GODEBUG: 'fips140=on' };
  const child = spawnTethered(binary, args, { PATH, HOME, TMPDIR, SystemRoot, ...tuning });
  const exited = child.exited.then(({ output }) => reasonIn(output));
  const address = `${loopback}:${port}`;
  const starting = new AbortController();
  try {
    const failure = await Promise.race([
      listening(port, starting.signal).then(() => (mayBeNew ? prepare(port, namespace) : undefined)),
      exited,
      sleep(startTimeoutMs, 'it did not answer within a minute', { signal: starting.signal }),
    ]);
    if (failure) throw new Error(failure);
  } catch (error) {
    await child.kill();
    throw new Error(`The embedded Temporal server (${binary}) did not start: ${messageOf(error)}`);
  } finally {
    starting.abort();
  }
  rmSync(unfinished, { force: true });
  // Asked to stop, it takes over a second and saves nothing that a kill would lose.
  return { address, ...(ui && { uiUrl: `http://${loopback}:${uiPort}` }), exited, stop: child.kill };
}

async function listening(port: number, signal: AbortSignal): Promise<void> {
  while (!(await accepts({ host: loopback, port }))) await sleep(10, undefined, { signal });
}

/** Does over gRPC what the server's own flags would: those wait a second while it takes a checksum of its binary. */
async function prepare(port: number, namespace: string): Promise<void> {
  const { Connection } = await import('@temporalio/client');
  const connection = await Connection.connect({ address: `${loopback}:${port}`, connectTimeout: startTimeoutMs });
  try {
    const { config } = await connection.workflowService.describeNamespace({ namespace });
    const known = Object.values(config?.customSearchAttributeAliases ?? {});
    const missing = Object.values(searchAttributes).filter((name) => !known.includes(name));
    if (!missing.length) return;
    const retention = { workflowExecutionRetentionTtl: { seconds: retentionSeconds as never } };
    await connection.workflowService.updateNamespace({ namespace, config: retention });
    await connection.operatorService.addSearchAttributes({
      namespace,
      searchAttributes: Object.fromEntries(missing.map((name) => [name, keywordType])),
    });
  } finally {
    await connection.close();
  }
}

async function freePort(): Promise<number> {
  const listener = createServer().listen(0, loopback);
  await once(listener, 'listening');
  const { port } = listener.address() as AddressInfo;
  await once(listener.close(), 'close');
  return port;
}
