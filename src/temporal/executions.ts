import { setTimeout as sleep } from 'node:timers/promises';
import {
  type Client,
  isGrpcServiceError,
  WorkflowExecutionAlreadyStartedError,
  WorkflowNotFoundError,
} from '@temporalio/client';
import { type Claimed, claimedSignal, searchAttributes, type TurnStart } from '../plan/turn.ts';
import { deleteRun, hookIds } from '../store/deletion.ts';
import { getRun, type Store } from '../store/store.ts';
import type { RunRow } from '../store/tables.ts';
import { hasParts } from '../store/values.ts';

/** The gRPC status. */
const notFound = 5;
/** Temporal's number for a queue of workflow tasks. */
const workflowTasks = 1;
const closingPollMs = 25;
const closingPolls = 40;

/** What Stepwell asks of Temporal about its runs. Each request is safe to repeat. */
export class Executions {
  constructor(
    readonly client: Client,
    readonly taskQueue: string,
    /** `eager` needs a client on a worker's connection. */
    private readonly options: { eager?: boolean } = {},
  ) {}

  /**
   * Starts the execution of a queued turn. False if the turn before has not closed yet, which the store hears of
   * first; the sweeper then starts it.
   */
  async start({ id, workflow, version, turn, input }: RunRow): Promise<boolean> {
    // The interpreter reads the input from the store. A small one is repeated here for whoever looks at the history.
    const shown: unknown = hasParts(input) ? null : JSON.parse(input);
    const attributes = {
      [searchAttributes.workflow]: workflow,
      [searchAttributes.version]: version,
      [searchAttributes.status]: 'running',
    };
    for (let polls = 0; polls < closingPolls; polls++) {
      try {
        await this.client.workflow.start(workflow, {
          workflowId: id,
          taskQueue: this.taskQueue,
          args: [shown, { turn } satisfies TurnStart],
          memo: { turn },
          requestEagerStart: this.options.eager,
          typedSearchAttributes: Object.entries(attributes).map(([name, value]) => ({
            key: { name, type: 'KEYWORD' },
            value,
          })),
        });
        return true;
      } catch (error) {
        if (!(error instanceof WorkflowExecutionAlreadyStartedError)) throw error;
        if ((await this.describe(id))?.turn === turn) return true;
        await sleep(closingPollMs);
      }
    }
    return false;
  }

  /** The state of a workflow id's latest execution; undefined if Temporal has none. */
  async describe(id: string): Promise<{ open: boolean; status: string; turn: unknown; execution: string } | undefined> {
    const found = await ifFound(this.client.workflow.getHandle(id).describe());
    if (!found) return undefined;
    const execution = found.raw.workflowExecutionInfo?.firstRunId || found.runId;
    return { open: found.status.name === 'RUNNING', status: found.status.name, turn: found.memo?.turn, execution };
  }

  /** False if the run has no open execution. */
  async tell(id: string, claimed: Claimed): Promise<boolean> {
    const sent = this.client.workflow.getHandle(id).signal(claimedSignal, claimed);
    return (await ifFound(sent.then(() => true))) ?? false;
  }

  async cancel(id: string): Promise<void> {
    await ifFound(this.client.workflow.getHandle(id).cancel());
  }

  /** Stops a run and its hooks, and removes them from Temporal and then from the store. */
  async remove(store: Store, id: string): Promise<void> {
    await getRun(store.db, id);
    const { namespace } = this.client.options;
    for (const workflowId of [id, ...(await hookIds(store.db, id))]) {
      await ifFound(this.client.workflow.getHandle(workflowId).terminate('The run was deleted.'));
      // Visibility can lag, so the latest execution is asked for by name as well.
      const latest = await ifFound(this.client.workflow.getHandle(workflowId).describe());
      const runIds = new Set(latest ? [latest.runId] : []);
      for await (const { runId } of this.client.workflow.list({ query: `WorkflowId = ${JSON.stringify(workflowId)}` }))
        runIds.add(runId);
      for (const runId of runIds) {
        await ifFound(
          this.client.workflowService.deleteWorkflowExecution({ namespace, workflowExecution: { workflowId, runId } }),
        );
      }
    }
    await deleteRun(store, id);
  }

  async hasWorker(): Promise<boolean> {
    const { namespace } = this.client.options;
    const queue = await this.client.workflowService.describeTaskQueue({
      namespace,
      taskQueue: { name: this.taskQueue },
      taskQueueType: workflowTasks,
    });
    return queue.pollers.length > 0;
  }
}

async function ifFound<T>(request: Promise<T>): Promise<T | undefined> {
  try {
    return await request;
  } catch (error) {
    if (error instanceof WorkflowNotFoundError || (isGrpcServiceError(error) && error.code === notFound))
      return undefined;
    throw error;
  }
}
