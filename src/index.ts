import type { RunningWorker, WorkerOptions } from './worker/worker.ts';

export type { ConnectOptions } from './client/connect.ts';
export * from './client/stepwell.ts';
export type { Config } from './config/config.ts';
export { loadConfig } from './config/load.ts';
export { type Client, connect } from './evals/connect.ts';
export * from './evals/evaluations.ts';
export { csvReport } from './evals/reports/csv.ts';
export { junitReport } from './evals/reports/junit.ts';
export { check, type Diagnostic, formatDiagnostic, type Source } from './language/index.ts';
export { type DefinedTool, defineTool } from './plan/define-tool.ts';
export type { ModelDelta, RunEvent } from './plan/event.ts';
export type { FileInfo } from './plan/file.ts';
export type { Json, JsonObject } from './plan/json.ts';
export { Refusal, type RefusalCode } from './plan/refusal.ts';
export type { Run, RunError, RunStatus, RunSummary, Usage } from './plan/run.ts';
export type { OpenWait } from './plan/wait.ts';
export type { RunningWorker, WorkerOptions };

/** Starts a worker. Its code loads only now, so that importing the client stays light. */
export async function createWorker(options?: WorkerOptions): Promise<RunningWorker> {
  return (await import('./worker/worker.ts')).createWorker(options);
}
