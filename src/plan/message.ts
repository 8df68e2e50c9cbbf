import type { Json, JsonObject } from './json.ts';

export type Message = UserMessage | DataMessage | ReplyMessage | ResultMessage;

export interface UserMessage {
  role: 'user';
  text: string;
  /** Files of the run, by id, that the model gets as bytes. */
  attachments?: string[];
}

/** Shown to a model as labelled data, never as instructions. */
export interface DataMessage {
  role: 'data';
  label: string;
  value: Json;
}

export interface ReplyMessage {
  role: 'assistant';
  text: string;
  calls: ToolCall[];
  /** The reply is the JSON of a schema, so it is not text for a reader. */
  structured?: boolean;
  /** What the provider attached, such as reasoning signatures. It goes back to that provider alone. */
  native?: { provider: string; content: Json };
}

export interface ToolCall {
  /** Unique in its reply. */
  id: string;
  operation: string;
  input: Json;
  /** Why the arguments could not be read, if they could not. */
  malformed?: string;
}

export type ResultMessage = { role: 'result'; id: string } & ({ result: Json } | { error: string });

export interface OfferedTool {
  name: string;
  description?: string;
  schema: JsonObject;
}

export interface ModelRequest {
  /** `provider/id` entries in failover order. */
  models: string[];
  instructions?: string;
  /**
   * Results may come later than other messages, or not at all. Whoever sends the request puts each right after its
   * call, and gives a call with no result one that says that it never ran.
   */
  messages: Message[];
  tools: OfferedTool[];
  schema?: JsonObject;
  temperature?: number;
  maxTokens: number;
  reasoningEffort?: string;
  /** A budget holds only enough for one reply, so what a failed model spent comes off the next one's `maxTokens`. */
  metered?: boolean;
}

/** Providers refuse to be asked for fewer tokens of output. */
export const leastOutput = 16;
