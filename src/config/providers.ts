import { own } from '../plan/json.ts';
import type { Credential, Provider, RemoteProvider } from './config.ts';
import type { Environment } from './environment.ts';
import { type ConfigFile, isHttpUrl } from './file.ts';
import { configSchema, type WrittenCredential, type WrittenProvider } from './schema.ts';

const timeoutMs = 120_000;
const kinds = configSchema.properties.Providers.additionalProperties.properties.Kind.enum;

export function credentialOf(written: WrittenCredential): Credential {
  return typeof written === 'string' ? written : { secret: written.Secret };
}

export function readProviders(file: ConfigFile, env: Environment): Record<string, Provider> {
  const builtIn = builtInProviders(env);
  const written = Object.entries(file.written.Providers ?? {}).map(([name, entry]): [string, Provider] => {
    const field = `Providers.${name}`;
    if (name.includes('/')) file.report(field, `The name of a provider cannot have a slash, as "${name}" has.`);
    const provider =
      entry.Kind === 'Scripted' ? scripted(file, field, entry) : remote(file, field, entry, own(builtIn, name));
    return [name, provider];
  });
  return { ...builtIn, ...Object.fromEntries(written) };
}

function scripted(file: ConfigFile, field: string, { Kind, Replies, ...rest }: WrittenProvider): Provider {
  for (const key of Object.keys(rest)) file.report(`${field}.${key}`, `A ${Kind} provider takes no ${key}.`);
  if (!Replies) file.report(`${field}.Replies`, `${field} needs Replies, the file that holds them.`);
  return { kind: 'Scripted', replies: file.existingPath(`${field}.Replies`, Replies ?? '') };
}

/** An entry under a built-in's name changes only what it mentions. */
function remote(file: ConfigFile, field: string, entry: WrittenProvider, builtIn?: RemoteProvider): Provider {
  const kind = (entry.Kind as RemoteProvider['kind'] | undefined) ?? builtIn?.kind;
  if (!kind) file.report(`${field}.Kind`, `${field} needs a Kind: ${kinds.join(', ')}.`);
  else if (entry.Replies) file.report(`${field}.Replies`, 'Only a Scripted provider takes Replies.');
  const provider: RemoteProvider = {
    ...(builtIn && builtIn.kind === kind ? builtIn : { kind: kind ?? 'OpenAI', timeoutMs }),
    ...(entry.BaseUrl && { baseUrl: file.url(`${field}.BaseUrl`, entry.BaseUrl) }),
    ...(entry.ApiKey && { apiKey: credentialOf(entry.ApiKey) }),
    ...(entry.Concurrency && { concurrency: entry.Concurrency }),
    ...(entry.Timeout !== undefined && { timeoutMs: file.duration(`${field}.Timeout`, entry.Timeout) }),
  };
  if (kind === 'OpenAICompatible' && !provider.baseUrl) {
    file.report(`${field}.BaseUrl`, `${field} needs a BaseUrl, such as http://127.0.0.1:8080/v1.`);
  }
  return provider;
}

function builtInProviders(env: Environment): Record<string, RemoteProvider> {
  const key = (...names: [string, ...string[]]): Credential => ({
    secret: names.find((name) => env.get(name)) ?? names[0],
  });
  // The makers' own SDKs take some of these variables without the API's version.
  const base = (name: string, version?: string): { baseUrl?: string } => {
    const url = env.get(name)?.replace(/\/+$/, '');
    if (!url) return {};
    if (!isHttpUrl(url)) env.report(name, 'It must be a URL that starts with http:// or https://.');
    return { baseUrl: !version || /\/v\d\w*$/.test(url) ? url : `${url}/${version}` };
  };
  return {
    openai: { kind: 'OpenAI', timeoutMs, apiKey: key('OPENAI_API_KEY'), ...base('OPENAI_BASE_URL') },
    anthropic: { kind: 'Anthropic', timeoutMs, apiKey: key('ANTHROPIC_API_KEY'), ...base('ANTHROPIC_BASE_URL', 'v1') },
    google: {
      kind: 'Google',
      timeoutMs,
      apiKey: key('GOOGLE_GENERATIVE_AI_API_KEY', 'GEMINI_API_KEY', 'GOOGLE_API_KEY'),
      ...base('GOOGLE_GEMINI_BASE_URL', 'v1beta'),
    },
    ollama: {
      kind: 'OpenAICompatible',
      timeoutMs,
      baseUrl: ollamaUrl(env.get('OLLAMA_HOST') ?? '127.0.0.1'),
      ...(env.get('OLLAMA_API_KEY') && { apiKey: key('OLLAMA_API_KEY') }),
      ...base('OLLAMA_BASE_URL', 'v1'),
    },
  };
}

/** `OLLAMA_HOST` may leave out the scheme, the host or the port. */
function ollamaUrl(host: string): string {
  if (host.includes('://')) return `${host.replace(/\/(v1\/?)?$/, '')}/v1`;
  return `http://${host.replace(/^(0\.0\.0\.0|(?=:))/, '127.0.0.1')}${/:\d+$/.test(host) ? '' : ':11434'}/v1`;
}
