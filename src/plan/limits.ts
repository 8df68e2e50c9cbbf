import type { Expression } from './expression.ts';

export const counters = ['Calls', 'Rounds', 'Duration', 'MemoryProbes', 'Tokens', 'Cost'] as const;
export type Counter = (typeof counters)[number];

/** `Duration` is in milliseconds and `Cost` in dollars. */
export type Budget = Partial<Record<Counter, number>>;

export type Policy = { kind: 'BestEffort' } | { kind: 'Wait' } | { kind: 'Return'; value: Expression };

/** Durations are in milliseconds. */
export const defaultCeilings = {
  Rounds: 50,
  TurnDuration: 1_800_000,
  ExpressionSize: 1000,
  FailedAttempts: 3,
  LostTurnCheck: 3_600_000,
  HookAttempts: 5,
  EphemeralRuns: 1_800_000,
  GuardCache: 900_000,
  ReplyLength: 32_000,
  Passes: 10_000,
  Items: 100_000,
  Concurrency: 256,
  Attempts: 10,
  CallsPerReply: 128,
  Depth: 32,
  ValueSize: 16 * 1024 * 1024,
  PipelineAttempts: 3,
};
export type Ceilings = typeof defaultCeilings;

/** Dollars a million tokens. */
export interface Price {
  Input: number;
  Output: number;
}

export function costOf(price: Price, input: number, output: number): number {
  return (input * price.Input + output * price.Output) / 1e6;
}

/** The facts of a deployment that a turn pins when it opens. */
export interface Settings {
  ceilings: Ceilings;
  /** Alias to `provider/id` entries in failover order. */
  models: Record<string, string[]>;
  prices: Record<string, Price>;
  variables: Record<string, string>;
}
