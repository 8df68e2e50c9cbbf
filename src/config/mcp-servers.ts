import type { McpServer } from './config.ts';
import type { ConfigFile } from './file.ts';
import { credentialOf } from './providers.ts';
import type { WrittenMcpServer } from './schema.ts';

export function readMcpServers(file: ConfigFile): Record<string, McpServer> {
  return mapValues(file.written.McpServers, (entry, name) => readServer(file, `McpServers.${name}`, entry));
}

function readServer(file: ConfigFile, field: string, entry: WrittenMcpServer): McpServer {
  const { Url, Headers, ...local } = entry;
  if (Url) {
    for (const key of Object.keys(local)) file.report(`${field}.${key}`, `A server with a Url takes no ${key}.`);
    return {
      url: file.url(`${field}.Url`, Url),
      headers: mapValues(Headers, (value) =>
        typeof value === 'string' ? value : { secret: value.Secret, prefix: value.Prefix ?? '' },
      ),
    };
  }
  if (!local.Command) file.report(`${field}.Command`, `${field} needs a Command or a Url.`);
  else if (Headers) file.report(`${field}.Headers`, 'A server with a Command takes no Headers.');
  return {
    command: local.Command ?? '',
    args: (local.Args ?? []).map(String),
    env: mapValues(local.Env, credentialOf),
    cwd: file.existingPath(`${field}.Cwd`, local.Cwd ?? '.'),
  };
}

function mapValues<A, B>(map: Record<string, A> | undefined, change: (value: A, key: string) => B): Record<string, B> {
  return Object.fromEntries(Object.entries(map ?? {}).map(([key, value]) => [key, change(value, key)]));
}
