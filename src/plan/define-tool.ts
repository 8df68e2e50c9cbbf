import type { FromSchema, JSONSchema } from 'json-schema-to-ts';

/** What a tool's function gets for one try of one call. */
export interface ToolCallContext {
  /** Aborts when the call times out or the run is cancelled. */
  signal: AbortSignal;
  /** The same for every try of the call. Pass it to services that can drop a duplicate. */
  idempotencyKey: string;
  runId: string;
  /** The value of an environment variable listed under `Secrets`. It is removed from results and errors. */
  secret(name: string): string;
}

export interface ToolDefinition<Input> {
  /** What follows `module://`. Default: the name that the tool is exported under. */
  name?: string;
  /** Shown to a model that is offered the tool. */
  description?: string;
  /** JSON Schema of the input, checked before every call. */
  input?: JSONSchema;
  /** Whether a repeat is harmless. Default: false. */
  idempotent?: boolean;
  /**
   * Gives the result, which is stored as JSON. A thrown error fails the call; its `retryable`, `status`, `retryAfterMs`
   * and `delivery` properties, if it has them, mean what they do in a `Failure`.
   */
  run(input: Input, context: ToolCallContext): unknown;
}

/** A registered symbol, so that a tool is recognised even if it was made by another copy of this package. */
const mark: unique symbol = Symbol.for('stepwell.tool');

export interface DefinedTool extends ToolDefinition<unknown> {
  readonly [mark]: true;
}

/** Makes a function callable as `module://<name>`. The type of its input comes from the schema. */
export function defineTool<const Schema extends JSONSchema = true, Input = FromSchema<Schema>>(
  definition: ToolDefinition<NoInfer<Input>> & { input?: Schema },
): DefinedTool {
  return { ...definition, [mark]: true };
}

export function isDefinedTool(value: unknown): value is DefinedTool {
  return typeof value === 'object' && value !== null && mark in value;
}
