import type { Failure } from './failure.ts';
import type { FileInfo } from './file.ts';
import type { Json, JsonObject } from './json.ts';
import type { Budget } from './limits.ts';
import type { OpenWait } from './wait.ts';

export const endedStatuses = ['completed', 'failed', 'cancelled', 'timeout', 'unrecoverable'] as const;
export const runStatuses = ['created', 'queued', 'running', 'waiting', ...endedStatuses] as const;
export type EndedStatus = (typeof endedStatuses)[number];
export type RunStatus = (typeof runStatuses)[number];

export function hasEnded(status: RunStatus): status is EndedStatus {
  return (endedStatuses as readonly RunStatus[]).includes(status);
}

export interface RunError {
  code: string;
  message: string;
  step: string | null;
  statusCode?: number;
}

export function runError({ code, message, step, status }: Failure): RunError {
  return { code, message, step: step ?? null, ...(status !== undefined && { statusCode: status }) };
}

/** What the latest turn has spent. `cost` is null until a model with a price has replied. */
export interface Usage {
  calls: number;
  rounds: number;
  tokens: number;
  cost: number | null;
  memoryProbes: number;
  workingMs: number;
}

export const noUsage: Usage = { calls: 0, rounds: 0, tokens: 0, cost: null, memoryProbes: 0, workingMs: 0 };

export interface RunSummary {
  id: string;
  workflow: { id: string; name: string; version: string };
  status: RunStatus;
  turn: number;
  partial: boolean;
  error: RunError | null;
  usage: Usage;
  /** The workflow's budget, with what people have granted since; null if it has none. */
  budget: Budget | null;
  /** A `Scripted` provider gave at least one of its replies. */
  scripted: boolean;
  tags: string[];
  createdAt: string;
  updatedAt: string;
}

export interface Run extends RunSummary {
  input: Json;
  output: Json;
  waits: OpenWait[];
  /** The latest turn's steps; for a step in a loop, its latest pass. */
  steps: Record<string, { status: 'running' | 'completed' | 'skipped' | 'failed'; output: Json }>;
  hooks: JsonObject;
  /** The files that steps wrote. */
  files: FileInfo[];
}

/** Choices that travel with a run. */
export interface RunOptions {
  /** Overrides the `Default` alias. */
  model?: string[];
  allowHosts?: string[];
  rehearsal?: Rehearsal;
}

/** Makes a run part of an evaluation: its Guards and memory are its own. */
export interface Rehearsal {
  /** Lets calls that are not idempotent through, and leaves a wait with no scripted answer to a person. */
  live: boolean;
  /** An operation's or a step's name, to the result that stands in for it. */
  mocks: JsonObject;
  /** The name of one of the workflow's own steps, to what is merged deeply over its real output. */
  patches: JsonObject;
  /** The steps whose patch is their whole output, and which do not run. */
  replaced?: string[];
  /** A step's name, to the answer to its waits. A review with no entry is approved as it is. */
  answers: JsonObject;
}
