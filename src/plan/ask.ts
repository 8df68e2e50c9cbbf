import type { JsonObject } from './json.ts';

/** A model request that a built-in needs. Its reply is the object of `schema`, or text if there is none. */
export interface Ask {
  /** Aliases or `provider/id` entries; the operation's own if absent. */
  models?: string[];
  instructions: string;
  prompt: string;
  /** Files of the run, by id, that the model gets as bytes. */
  attachments?: string[];
  schema?: JsonObject;
  reasoningEffort?: string;
}
