import type { PinnedWorkflow } from '../evaluations.ts';
import type { Scoring } from '../evaluators/schema.ts';

/** All that is fixed when an experiment starts, so that it is the same experiment whoever goes on with it. */
export interface Setup {
  workflow: Required<PinnedWorkflow>;
  scoring: Scoring;
  /** By evaluator: the workflow that a judge or a script runs as, and a judge's models. */
  scorers: Record<string, { workflow: PinnedWorkflow; model?: string[] }>;
  /** What `Default` stands for; empty if the workflow asks no model. */
  model: string[];
  allowHosts?: string[];
  live: boolean;
  repeat: number;
  concurrency: number;
}

/** Every run of an experiment has an id that starts with this, and that the same trial always gets again. */
export function runPrefix(experimentId: string): string {
  return `run_${experimentId}_`;
}
