import { createRequire } from 'node:module';
import { Worker as Thread } from 'node:worker_threads';
import { type Logger, Worker } from '@temporalio/worker';
import type { CompiledWorkerOptions } from '@temporalio/worker/lib/worker-options';
import type { WorkflowCreator } from '@temporalio/worker/lib/workflow/interface';
import { ThreadedVMWorkflowCreator, WorkerThreadClient } from '@temporalio/worker/lib/workflow/threaded-vm';
import type { WorkflowBundleWithSourceMapAndFilename } from '@temporalio/worker/lib/workflow/workflow-worker-thread/input';

const built = (path: string): string => createRequire(import.meta.url).resolve(`#dist/${path}`);

export const workflowBundle = (): { codePath: string } => ({ codePath: built('workflow-bundle.js') });

export const payloadConverterPath = (): string => built('workflows/payload-converter.js');

/** The SDK's worker, with a workflow thread of our own. It reaches into the SDK, whose version is pinned exactly. */
export class InterpreterWorker extends Worker {
  protected static override async createWorkflowCreator(
    bundle: WorkflowBundleWithSourceMapAndFilename,
    options: CompiledWorkerOptions,
    logger: Logger,
  ): Promise<WorkflowCreator> {
    const thread = new WorkerThreadClient(new Thread(built('worker/interpreter-thread.js'), { execArgv: [] }), logger);
    await thread.send({
      type: 'init',
      workflowBundle: bundle,
      reuseV8Context: true,
      registeredActivityNames: new Set(options.activities.keys()),
      hasPatchActivationCallback: false,
      // The SDK's watchdog starts a thread on every entry to the sandbox, and aborts the process if it fires inside an
      // async hook, as it does on a paused machine. The interpreter yields by itself, and the task's timeout still holds.
      isolateExecutionTimeoutMs: undefined as never,
    });
    return new ThreadedVMWorkflowCreator([thread]);
  }
}
