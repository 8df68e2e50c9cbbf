import type { Settings } from '../plan/limits.ts';

/** A value written in the file, or the name of the environment variable that holds it. */
export type Credential = string | { secret: string };

export interface RemoteProvider {
  kind: 'OpenAI' | 'Anthropic' | 'Google' | 'OpenAICompatible';
  baseUrl?: string;
  apiKey?: Credential;
  /** The most requests that one worker has in flight to it. */
  concurrency?: number;
  /** How long a request may go without any sign of life. */
  timeoutMs: number;
}

/** `replies` is an absolute path. */
export type Provider = RemoteProvider | { kind: 'Scripted'; replies: string };

export type McpServer =
  | { command: string; args: string[]; env: Record<string, Credential>; cwd: string }
  | { url: string; headers: Record<string, string | { secret: string; prefix: string }> };

export interface TemporalConfig {
  /** Absent: the embedded server. */
  address?: string;
  namespace: string;
  taskQueue: string;
  apiKey?: string;
  tls?: true | { serverName?: string; ca?: Buffer; cert?: Buffer; key?: Buffer };
  /** Where people open the Temporal UI. */
  uiUrl?: string;
}

/** A deployment's settings, with the file, `.env` and the environment merged and every default filled in. */
export interface Config extends Settings {
  /** The absolute path of the file, if there is one. */
  file?: string;
  /** The absolute path of the state folder. */
  home: string;
  /** The environment, with `.env` beneath it. Read secrets from here, never from `process.env`. */
  env: Record<string, string | undefined>;
  providers: Record<string, Provider>;
  /** The environment variables that a workflow may name. */
  secrets: string[];
  allowHosts: string[];
  /** The absolute path of the module that exports the user's tools. */
  tools?: string;
  mcpServers: Record<string, McpServer>;
  temporal: TemporalConfig;
  /** A Postgres URL. Absent: SQLite in `home`. */
  database?: string;
}
