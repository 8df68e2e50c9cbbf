import { type ChildProcess, spawn } from 'node:child_process';
import { closeSync, openSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { connect } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Config } from '../config/config.ts';
import { ensureHome } from '../config/home.ts';
import type { Errand } from './errand.ts';
import {
  type Fingerprint,
  fingerprint,
  type HostMessage,
  type HostOrder,
  logPath,
  receive,
  send,
  socketPath,
} from './host-protocol.ts';

export interface AttachOptions {
  /** Hears of slow set-up, such as the one-time install of the embedded server. */
  onProgress?(line: string): void;
  /** Asks the embedded host for `uiUrl`. Every host serves the UI, since the command that wants it may not be the first. */
  ui?: boolean;
  /** Where the UI decodes payloads. It takes effect only if this client starts the host. */
  codecEndpoint?: string;
  /** Joins a host whatever its settings are, for a client that sets no work going. */
  anySettings?: boolean;
}

export interface HostLink {
  address: string;
  uiUrl?: string;
  /** Resolves when the host has tried the errand, or has ended. It spares a command loading Temporal's SDK. */
  delegate(errand: Errand): Promise<void>;
  /** Resolves if the host ends before `release` is called. */
  lost: Promise<void>;
  /** For the last command, resolves once calls and hooks have drained and the host has ended. */
  release(): Promise<void>;
}

/** The embedded host could not be started or joined. The message is for the user. */
export class HostError extends Error {
  override readonly name = 'HostError';
}

const unreachableMs = 90_000;
const mostStarts = 3;

/** Joins the host of the state folder, starting one if there is none. */
export async function attachHost(config: Config, options: AttachOptions = {}): Promise<HostLink> {
  ensureHome(config);
  const path = socketPath(config.home);
  const settings = fingerprint(config);
  const seeLog = `See ${logPath(config.home)}.`;
  let candidate: ChildProcess | undefined;
  let starts = 0;
  let deadline = Date.now() + unreachableMs;
  let waiting = false;
  try {
    while (Date.now() < deadline) {
      const outcome = await join(path, options.anySettings ? {} : settings, options);
      if (typeof outcome === 'object') return outcome;
      if (outcome === 'later') {
        if (!waiting) options.onProgress?.("Waiting for an earlier command's calls to finish…");
        waiting = true;
        deadline = Date.now() + unreachableMs;
      } else if (!candidate?.connected) {
        if (++starts > mostStarts)
          throw new HostError(`The embedded host ends as it starts. ${lastError(config)}${seeLog}`);
        candidate = startCandidate({ config, settings, codecEndpoint: options.codecEndpoint });
      }
      await sleep(outcome === 'later' ? 100 : 10);
    }
    throw new HostError(`Another process holds ${config.home} and does not answer. ${seeLog}`);
  } finally {
    if (candidate?.connected) candidate.disconnect();
  }
}

function lastError({ home }: Config): string {
  const line = readFileSync(logPath(home), 'utf8')
    .match(/^\w*Error\b.*/gm)
    ?.at(-1);
  return line ? `${line}\n` : '';
}

/** A process that becomes the host if it gets the lock before its IPC channel closes. */
function startCandidate(order: HostOrder): ChildProcess {
  const main = createRequire(import.meta.url).resolve('#dist/worker/host/main.js');
  const log = openSync(logPath(order.config.home), 'a', 0o600);
  // In a session of its own, it is not reached by a Ctrl-C meant for one of its commands. The argument is for `ps`.
  const child = spawn(process.execPath, [main, order.config.home], {
    detached: true,
    windowsHide: true,
    env: { ...process.env, ...order.config.env },
    stdio: ['ignore', log, log, 'ipc'],
    serialization: 'advanced',
  });
  closeSync(log);
  // A candidate that failed is no longer connected, which is what the caller looks at.
  child.on('error', () => {}).send(order);
  child.unref();
  return child;
}

function join(path: string, settings: Fingerprint, options: AttachOptions): Promise<HostLink | 'absent' | 'later'> {
  return new Promise((resolve, reject) => {
    const socket = connect(path, () => send(socket, { type: 'join', pid: process.pid, settings }));
    const closed = new Promise<void>((done) => socket.on('close', () => done()));
    let released = false;
    const lost = new Promise<void>((done) => socket.on('close', () => released || done()));
    const release = (): Promise<void> => {
      if (!released) send(socket, { type: 'leave' });
      released = true;
      return closed;
    };
    const errands = new Map<number, () => void>();
    let tickets = 0;
    const delegate = (errand: Errand): Promise<void> =>
      new Promise((tried) => {
        if (!socket.writable) return tried();
        errands.set(++tickets, tried);
        send(socket, { type: 'errand', ticket: tickets, errand });
      });
    socket.on('close', () => {
      for (const tried of errands.values()) tried();
      resolve('absent');
    });
    receive<HostMessage>(socket, (message) => {
      switch (message.type) {
        case 'progress':
          return options.onProgress?.(message.line);
        case 'ready':
          return resolve({
            address: message.address,
            ...(options.ui && { uiUrl: message.uiUrl }),
            delegate,
            lost,
            release,
          });
        case 'tried':
          errands.get(message.ticket)?.();
          return void errands.delete(message.ticket);
        case 'failed':
          socket.destroy();
          return reject(new HostError(message.message));
        case 'later':
          return resolve('later');
      }
    });
  });
}
