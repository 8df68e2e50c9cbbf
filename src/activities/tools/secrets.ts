import { isUtf8 } from 'node:buffer';
import type { Config, Credential } from '../../config/config.ts';
import { FailureError } from '../../plan/failure.ts';
import type { FileInfo } from '../../plan/file.ts';
import { own } from '../../plan/json.ts';
import type { RunFiles, ToolContext } from '../tool-context.ts';
import { echoPattern } from './echoes.ts';

const mask = '[redacted]';

/** Anything shorter turns up in ordinary text, which masking would ruin. */
const shortestSecret = 4;

/** Local servers are given stand-in keys such as `none` or `ollama`. */
const shortestKey = 8;

const credentialName = /authorization|cookie|key|token|secret|password/i;

/** The value of a secret that a workflow or a tool names. */
export function readSecret(config: Config, name: string): string {
  if (!config.secrets.includes(name)) {
    const message = `The secret ${name} is not listed. Add it to Secrets in stepwell.yaml.`;
    throw new FailureError('missing_secret', message, { delivery: 'unsent' });
  }
  return readCredential(config, { secret: name }, 'The secret');
}

/** The value of a credential of the config itself. `subject` opens the message if its variable is not set. */
export function readCredential(config: Config, credential: Credential, subject: string): string {
  if (typeof credential === 'string') return credential;
  const value = own(config.env, credential.secret);
  if (value) return value;
  const message = `${subject} is missing: set ${credential.secret} in the environment or in .env.`;
  throw new FailureError('missing_secret', message, { delivery: 'unsent' });
}

interface Redactor {
  pattern: RegExp;
  /** Secrets made of digits, which a server may echo as JSON numbers. */
  numbers: Set<number>;
  /** Matches a character that no spelling of a secret holds. */
  foreign: RegExp;
}

const redactors = new WeakMap<Config, Redactor | null>();

/** Masks every secret and credential in a JSON value, keys included. The value passed is never changed. */
export function redact<T>(config: Config, value: T): T {
  const redactor = redactorOf(config);
  return redactor ? (masked(value, redactor) as T) : value;
}

/** Masks a text that comes in pieces. Its last word is held back until it is whole, or until `end`. */
export function redactPieces(config: Config, emit: (text: string) => void): { add(piece: string): void; end(): void } {
  const redactor = redactorOf(config);
  let held = '';
  const release = (text: string): void => {
    if (text) emit(text);
  };
  return {
    add(piece) {
      if (!redactor) return emit(piece);
      let cut = piece.length;
      while (cut > 0 && !redactor.foreign.test(piece.charAt(cut - 1))) cut--;
      if (cut > 0) release(redact(config, held + piece.slice(0, cut)));
      held = cut > 0 ? piece.slice(cut) : held + piece;
    },
    end() {
      release(redact(config, held));
      held = '';
    },
  };
}

/** Saves a file that came from outside, with secrets masked in its name and, if it is text, in its bytes. */
export function saveReceived(
  { config, files }: ToolContext,
  file: Parameters<RunFiles['write']>[0],
): Promise<FileInfo> {
  const bytes = isUtf8(file.bytes) ? Buffer.from(redact(config, Buffer.from(file.bytes).toString())) : file.bytes;
  return files.write({ filename: redact(config, file.filename), mimeType: redact(config, file.mimeType), bytes });
}

function redactorOf(config: Config): Redactor | null {
  if (!redactors.has(config)) redactors.set(config, redactorFor(secretValues(config)));
  return redactors.get(config) ?? null;
}

/** The start of a text, on one line. It is redacted first, since a secret cut in two could not be found later. */
export function excerpt(config: Config, text: string, length = 400): string {
  const clean = redact(config, text).trim();
  return `${clean.slice(0, length).replace(/\s+/g, ' ')}${clean.length > length ? '…' : ''}`;
}

function masked(value: unknown, redactor: Redactor): unknown {
  if (typeof value === 'string') return value.replace(redactor.pattern, mask);
  if (typeof value === 'number') return redactor.numbers.has(value) ? mask : value;
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.map((item) => masked(item, redactor));
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => [key.replace(redactor.pattern, mask), masked(item, redactor)]),
  );
}

function redactorFor(values: string[]): Redactor | null {
  if (values.length === 0) return null;
  const units = [...new Set(values.join('').split(''))].map((unit) => unit.charCodeAt(0).toString(16).padStart(4, '0'));
  const foreign = new RegExp(`[^!-~${units.map((unit) => `\\u${unit}`).join('')}]`);
  return {
    foreign,
    pattern: echoPattern(values),
    numbers: new Set(values.filter((v) => /^[1-9]\d*$/.test(v)).map(Number)),
  };
}

function secretValues(config: Config): string[] {
  const valuesOf = (credentials: (Credential | undefined)[], shortest: number): string[] =>
    credentials
      .map((credential) => (typeof credential === 'object' ? own(config.env, credential.secret) : credential))
      .map((value) => value?.trim() ?? '')
      .filter((value) => value.length >= shortest);
  const mcpSettings = Object.values(config.mcpServers).flatMap((server) =>
    Object.entries<Credential>('url' in server ? server.headers : server.env),
  );
  const named = [
    ...config.secrets.map((secret) => ({ secret })),
    ...mcpSettings.map(([, value]) => value).filter((value) => typeof value === 'object'),
  ];
  const keys = [
    ...Object.values(config.providers).map((provider) => ('apiKey' in provider ? provider.apiKey : undefined)),
    ...mcpSettings.map(([name, value]) =>
      typeof value === 'string' && credentialName.test(name) ? value.replace(/^(Bearer|Basic) /i, '') : undefined,
    ),
    config.temporal.apiKey,
  ];
  return [...new Set([...valuesOf(named, shortestSecret), ...valuesOf(keys, shortestKey)])];
}
