import type { JsonObject } from '../json.ts';

export type SettingProblem = { path: (string | number)[]; message: string };

/**
 * What the checker, the interpreter and the docs know of a built-in. Write one `as const satisfies Builtin`, so that
 * its function gets its input's type from the schema.
 */
export interface Builtin {
  name: string;
  description: string;
  /** JSON Schema. Defaults are filled in before the function runs. A file is `{ format: 'file' }`. */
  input: object;
  /** JSON Schema of what is known of the output. */
  output: object;
  /** The output's schema, where settings decide it. `settings` may still hold unrendered templates. */
  outputFor?: (settings: JsonObject) => JsonObject | undefined;
  /** Mistakes in settings that the schema cannot express. `settings` may still hold unrendered templates. */
  problems?: (settings: JsonObject) => SettingProblem[];
  /** Whether a repeat is harmless. A function reads settings that may still hold unrendered templates. */
  idempotent: boolean | ((settings: JsonObject) => boolean);
  /** Whether it asks a model. */
  asks?: 'always' | 'sometimes';
  /** It contacts a server. Any other built-in only computes, or uses the store. */
  reachesOut?: boolean;
  /** It reads memory, and is charged to `MemoryProbes`. */
  probes?: boolean;
  /** The default time limit of one call; a minute if absent. */
  timeoutMs?: number;
}
