import type { FromSchema, JSONSchema } from 'json-schema-to-ts';
import type { Config } from '../config/config.ts';
import type { Ask } from '../plan/ask.ts';
import type { FileInfo } from '../plan/file.ts';
import type { Json } from '../plan/json.ts';

/** What a tool gets for one try of one call. It fails by throwing a `FailureError`. */
export interface ToolContext {
  runId: string;
  step: string | undefined;
  /** The same for every try of the call. */
  idempotencyKey: string;
  /** Aborts on a timeout or a cancel. The caller reports which. */
  signal: AbortSignal;
  config: Config;
  /** What may be reached even if it is not public: the config's and the run's hosts, and origins the author wrote. */
  trust: { hosts: string[]; origins: string[] };
  files: RunFiles;
  memory: RunMemory;
  /** Values kept across runs. Absent for ephemeral runs and evaluations. */
  cache?: { get(key: string): Promise<Json | undefined>; set(key: string, value: Json): Promise<void> };
  /** What a built-in's requests go to, unless its input names other models. Empty if none is configured. */
  models: string[];
  /** Set when a built-in that returned `Asking` is called again: its state, and one reply for each ask. */
  resumed?: { state: Json; replies: { model: string; value: Json }[] };
  /** Records a `warning` event. */
  warn(message: string): void;
}

export interface RunFiles {
  /** Takes any form of file: `{ fileId }`, `{ $file }`, `{ $fileId }`, `{ $inline }`, or an id. */
  read(reference: Json): Promise<FileInfo & { bytes: Buffer }>;
  /** A `scratch` file, such as a page's image for a model, is not listed among the run's files. */
  write(file: { filename: string; mimeType: string; bytes: Uint8Array; scratch?: boolean }): Promise<FileInfo>;
}

export interface RunMemory {
  search(query: string, limit: number): Promise<{ key: string; text: string }[]>;
  write(key: string, text: string): Promise<void>;
  /** False if there was no such entry. */
  forget(key: string): Promise<boolean>;
}

/**
 * How a built-in asks a model. It returns this; the interpreter sends each request down the call path, where it is
 * budgeted and journalled, and calls the built-in again with `context.resumed`.
 */
export class Asking {
  constructor(
    readonly asks: Ask[],
    readonly state: Json,
    readonly concurrency: number = 3,
  ) {}
}

/** A built-in's input, checked and with its defaults filled in. */
export type InputOf<B extends { input: JSONSchema }> = FromSchema<B['input']>;

export type BuiltinFunction<Input> = (input: Input, context: ToolContext) => Promise<Json | Asking>;

/** A built-in's name, to the import of its function. Nothing heavy loads until a workflow uses it. */
export type BuiltinLoaders = Record<string, () => Promise<BuiltinFunction<never>>>;
