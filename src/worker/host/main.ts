import { once } from 'node:events';
import { rmSync, statSync, truncateSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { messageOf } from '../../plan/failure.ts';
import { runErrand } from '../../temporal/errand.ts';
import { type HostOrder, logPath, socketPath } from '../../temporal/host-protocol.ts';
import { findNearby } from '../../temporal/nearby.ts';
import { reportStrayErrors } from '../stray-errors.ts';
import type { RunningWorker } from '../worker.ts';
import { findTemporal } from './binary.ts';
import { lock } from './lock.ts';
import { Members } from './members.ts';
import { type Server, startServer } from './server.ts';

interface Running {
  server: Server;
  worker: RunningWorker;
}

const longestLog = 1024 * 1024;

/** Ends the host and what it started, MCP servers included. The Temporal server follows by its tether. */
function end(): void {
  process.kill(process.platform === 'win32' ? process.pid : -process.pid, 'SIGKILL');
}

async function start({ config, codecEndpoint }: HostOrder, members: Members): Promise<Running> {
  const onProgress = (line: string): void => members.announce({ type: 'progress', line });
  const binary = await findTemporal({ env: config.env, onProgress });
  const { namespace } = config.temporal;
  const [server, { createWorker }] = await Promise.all([
    startServer({ binary, folder: config.home, ui: true, codecEndpoint, namespace }),
    import('../worker.ts'),
  ]);
  const { address, uiUrl } = server;
  const worker = await createWorker({ config: { ...config, temporal: { ...config.temporal, address, uiUrl } } });
  members.announce({ type: 'ready', address, uiUrl });
  return { server, worker };
}

async function host(order: HostOrder): Promise<void> {
  const { home } = order.config;
  const members = new Members(order.settings, {
    async onErrand(errand): Promise<unknown> {
      const executions = findNearby({ ...order.config.temporal, address: server.address });
      return executions && runErrand(executions, errand);
    },
    onLastLeft: windDown,
    onAbandoned: shut,
  });
  // The command that started this process has joined another host, or is gone.
  const endIfUnwanted = (): void => void (members.isEmpty && end());
  if (!process.connected) end();
  process.on('disconnect', endIfUnwanted);

  await lock(join(home, 'host.lock'));
  if (statSync(logPath(home)).size > longestLog) truncateSync(logPath(home));
  const path = socketPath(home);
  if (process.platform !== 'win32') rmSync(path, { force: true });
  const listener = createServer((socket) => members.admit(socket)).listen(path);
  await once(listener, 'listening');

  const running = start(order, members);
  try {
    await running;
  } catch (error) {
    console.error(error);
    // The host ends when the commands that it has told have hung up.
    return members.announce({ type: 'failed', message: messageOf(error) });
  }
  const { server, worker } = await running;
  const trouble = await Promise.race([
    server.exited.then((reason) => `The Temporal server ended: ${reason}`),
    worker.done.catch((error: unknown) => error),
  ]);
  if (trouble) console.error(trouble);
  members.close();
  await server.stop();
  shut();

  function shut(): void {
    // Closing removes the socket's file.
    listener.close();
    end();
  }

  async function windDown(stillAlone: () => boolean): Promise<void> {
    await worker.drained();
    if (!stillAlone()) return;
    members.close();
    await worker.stop();
  }
}

const [order] = await once(process, 'message');
reportStrayErrors((order as HostOrder).config, console.error);
await host(order as HostOrder);
