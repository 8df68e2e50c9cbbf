import { createHash } from 'node:crypto';
import { lstatSync, mkdirSync, statSync } from 'node:fs';
import type { Socket } from 'node:net';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import type { Config, Credential } from '../config/config.ts';
import type { Errand } from './errand.ts';

/** What a host is started with, over its IPC channel. */
export interface HostOrder {
  config: Config;
  settings: Fingerprint;
  codecEndpoint?: string;
}

/** A setting's name, to a digest of its value. */
export type Fingerprint = Record<string, string>;

export type CommandMessage =
  | { type: 'join'; pid: number; settings: Fingerprint }
  | { type: 'errand'; ticket: number; errand: Errand }
  | { type: 'leave' };

export type HostMessage =
  | { type: 'progress'; line: string }
  | { type: 'ready'; address: string; uiUrl?: string }
  /** An errand has been tried. */
  | { type: 'tried'; ticket: number }
  | { type: 'failed'; message: string }
  /** The host has other settings, and is about to end. */
  | { type: 'later' };

export function send(socket: Socket, message: CommandMessage | HostMessage): void {
  // Readline ends a line at U+2028 and U+2029 too, and JSON leaves them as they are.
  const line = JSON.stringify(message).replaceAll('\u2028', '\\u2028').replaceAll('\u2029', '\\u2029');
  if (socket.writable) socket.write(`${line}\n`);
}

export function receive<Message>(socket: Socket, onMessage: (message: Message) => void): void {
  // Both ends act on `close`, which follows every error.
  const ignore = (): void => {};
  createInterface({ input: socket.on('error', ignore) })
    .on('error', ignore)
    .on('line', (line) => onMessage(JSON.parse(line) as Message));
}

/**
 * A socket's path holds about 100 bytes, so it cannot be in the state folder. It is named for the folder's inode, which
 * is the same by every route to it, and kept in /tmp, since two commands may differ in TMPDIR.
 */
export function socketPath(home: string): string {
  const { dev, ino } = statSync(home, { bigint: true });
  const uid = process.getuid?.();
  if (uid === undefined) return `\\\\.\\pipe\\stepwell-${dev}-${ino}`;
  const folder = `/tmp/stepwell-${uid}`;
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const found = lstatSync(folder);
  if (found.uid !== uid || found.mode & 0o077) throw new Error(`${folder} is not private to this user. Remove it.`);
  return join(folder, `${dev}-${ino}.sock`);
}

export function logPath(home: string): string {
  return join(home, 'host.log');
}

/** Everything that a worker keeps from its start. A key that is not set is left out, so it conflicts with none. */
export function fingerprint(config: Config): Fingerprint {
  const resolved = (key?: Credential): string | undefined => (typeof key === 'object' ? config.env[key.secret] : key);
  const edited = (path: string): unknown => [path, statSync(path, { throwIfNoEntry: false })?.mtimeMs];
  const providers = Object.entries(config.providers).flatMap(([name, provider]): [string, unknown][] =>
    provider.kind === 'Scripted'
      ? [[`Providers.${name}`, provider]]
      : [
          [`Providers.${name}`, { ...provider, apiKey: undefined }],
          [`the key for ${name}`, resolved(provider.apiKey)],
        ],
  );
  const mcpSecrets = Object.values(config.mcpServers)
    .flatMap((server) => Object.values<Credential>('url' in server ? server.headers : server.env))
    .flatMap((value) => (typeof value === 'object' ? value.secret : []));
  const settings: Record<string, unknown> = {
    'the config file': config.file ?? 'none',
    Models: config.models,
    Prices: config.prices,
    Ceilings: config.ceilings,
    Variables: config.variables,
    Secrets: config.secrets,
    AllowHosts: config.allowHosts,
    Tools: config.tools ? edited(config.tools) : 'none',
    McpServers: config.mcpServers,
    Temporal: config.temporal,
    Database: config.database ?? 'none',
    ...Object.fromEntries(providers),
    ...Object.fromEntries([...config.secrets, ...mcpSecrets].map((name) => [name, config.env[name]])),
  };
  const digest = (value: unknown): string => createHash('sha256').update(JSON.stringify(value)).digest('base64');
  return Object.fromEntries(
    Object.entries(settings).flatMap(([name, value]) => (value ? [[name, digest(value)]] : [])),
  );
}
