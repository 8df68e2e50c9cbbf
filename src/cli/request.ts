import { readFile } from 'node:fs/promises';
import { basename } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { type Command, InvalidArgumentError, Option } from 'commander';
import type { TurnRequest, Upload } from '../client/stepwell.ts';
import { parseModelChoice } from '../config/models.ts';
import { messageOf } from '../plan/failure.ts';
import type { Json } from '../plan/json.ts';
import { UsageError } from './exit.ts';
import type { CommandConfig } from './session.ts';

type Pair = [key: string, value: string];

export interface ChoiceFlags {
  model?: string;
  allowHost?: string[];
}

export interface RequestFlags extends ChoiceFlags {
  input?: string;
  inputFile?: string;
  set?: Pair[];
  file?: Pair[];
  trigger?: string;
}

/** The flags for what travels with a run. */
export function withChoiceFlags(command: Command): Command {
  return command
    .option('--model <models>', 'replaces Default: aliases or provider/id, with commas between them')
    .option('--allow-host <host>', 'a private host that data may name (repeatable)', collect);
}

export function withRequestFlags(command: Command): Command {
  command
    .addOption(new Option('--input <json>', 'the request').conflicts('inputFile'))
    .option('--input-file <file>', 'the request, from a JSON file, or - for standard input')
    .option('--set <key=value>', "one field, read as the trigger's schema types it (repeatable)", collectPair)
    .option('--file <key=path>', 'a file to upload into a field (repeatable)', collectPair)
    .option('--trigger <name>', 'the trigger to use (default: the first that fits)');
  return withChoiceFlags(command);
}

export function choicesOf(flags: ChoiceFlags, config: CommandConfig): Pick<TurnRequest, 'model' | 'allowHosts'> {
  // A remote server has aliases and providers of its own.
  const read = (text: string): string[] => (config.url ? text.split(',') : parseModelChoice('--model', text, config));
  return { model: flags.model === undefined ? undefined : read(flags.model), allowHosts: flags.allowHost };
}

export async function requestOf(flags: RequestFlags, config: CommandConfig): Promise<TurnRequest> {
  return {
    input: await inputOf(flags),
    fields: flags.set && Object.fromEntries(flags.set),
    files: flags.file && (await uploadsOf(flags.file)),
    trigger: flags.trigger,
    ...choicesOf(flags, config),
  };
}

export function parseJson(source: string, text: string): Json {
  try {
    return JSON.parse(text) as Json;
  } catch (error) {
    const hint = /^\s*[{["]/.test(text) ? '' : ` Text needs quotes, as in '"hello"'.`;
    throw new UsageError(`${source} is not JSON: ${messageOf(error)}.${hint}`);
  }
}

export function wholeNumber(text: string): number {
  if (!/^[1-9]\d{0,8}$/.test(text)) throw new InvalidArgumentError('It must be a whole number above zero.');
  return Number(text);
}

async function inputOf({ input, inputFile }: RequestFlags): Promise<Json | undefined> {
  if (inputFile === undefined) return input === undefined ? undefined : parseJson('--input', input);
  const bytes = inputFile === '-' ? await buffer(process.stdin) : await read(inputFile);
  let text: string;
  try {
    text = new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch {
    throw new UsageError(`${inputFile} is not UTF-8. Save it as UTF-8.`);
  }
  return parseJson(inputFile, text);
}

/** A key given more than once takes a list. */
async function uploadsOf(pairs: Pair[]): Promise<Record<string, Upload | Upload[]>> {
  const uploads = new Map<string, Upload | Upload[]>();
  for (const [key, path] of pairs) {
    const upload = { filename: basename(path), bytes: await read(path) };
    const earlier = uploads.get(key);
    uploads.set(key, earlier ? [earlier, upload].flat() : upload);
  }
  return Object.fromEntries(uploads);
}

function read(path: string): Promise<Buffer> {
  return readFile(path).catch((error: NodeJS.ErrnoException) => {
    throw new UsageError(`${path} cannot be read: ${error.code === 'ENOENT' ? 'no such file' : error.message}.`);
  });
}

export function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

function collectPair(text: string, earlier: Pair[] = []): Pair[] {
  const split = text.indexOf('=');
  if (split < 1) throw new InvalidArgumentError('It must be a name, then =, then a value.');
  return [...earlier, [text.slice(0, split), text.slice(split + 1)]];
}
