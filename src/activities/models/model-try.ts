import type { Config } from '../../config/config.ts';
import type { Failure } from '../../plan/failure.ts';
import type { ModelRequest, ReplyMessage } from '../../plan/message.ts';
import type { RunFiles } from '../tool-context.ts';

/** A request on its way to one of its models. */
export interface ModelTry {
  request: ModelRequest;
  /** `providerName/id`. */
  model: string;
  providerName: string;
  id: string;
  config: Config;
  signal: AbortSignal;
  files: RunFiles;
  onText(text: string): void;
}

export interface Reply {
  message: ReplyMessage;
  finish: 'stop' | 'length' | 'filtered';
}

export interface Tokens {
  input: number;
  output: number;
}

export type TryOutcome = { tokens?: Tokens } & ({ reply: Reply } | { failure: Failure });
