import { setTimeout as sleep } from 'node:timers/promises';
import { Client } from '@temporalio/client';
import { type Logger, NativeConnection, Runtime } from '@temporalio/worker';
import { createActivities } from '../activities/index.ts';
import type { Observer, Services } from '../activities/services.ts';
import { Toolbox } from '../activities/tools/toolbox.ts';
import type { Config } from '../config/config.ts';
import { ensureHome } from '../config/home.ts';
import { loadConfig } from '../config/load.ts';
import type { DefinedTool } from '../plan/define-tool.ts';
import { messageOf } from '../plan/failure.ts';
import { Memo } from '../plan/memo.ts';
import { Refusal } from '../plan/refusal.ts';
import { hooksUnderWay } from '../store/neglected.ts';
import { openStore } from '../store/store.ts';
import { StoreCodec } from '../temporal/codec.ts';
import { connectionOptions } from '../temporal/connection.ts';
import { Executions } from '../temporal/executions.ts';
import { offerNearby } from '../temporal/nearby.ts';
import { ensureSearchAttributes } from '../temporal/search-attributes.ts';
import { InterpreterWorker, payloadConverterPath, workflowBundle } from './interpreter-worker.ts';
import { installRuntime } from './runtime.ts';
import { Sweeper } from './sweeper.ts';

export interface WorkerOptions {
  /** The folder's own if absent. It must name a Temporal server. */
  config?: Config;
  /** Tools for `module://` locators, besides those of the config's `Tools`. */
  tools?: DefinedTool[];
  /** How many activities run at once; 256 if absent. */
  calls?: number;
  /** How many workflow tasks run at once; 40 if absent. */
  workflowTasks?: number;
  /** How many turns stay in memory between their tasks; 500 if absent. */
  cachedTurns?: number;
  /** How long `stop` lets calls in flight finish; ten minutes if absent. */
  drainMs?: number;
  /** Temporal's runtime is one for the process, so the first worker's logger serves them all. */
  logger?: Logger;
  observer?: Observer;
  /** Makes every turn continue as new after this many calls, to exercise that path. */
  handOverAfter?: number;
}

export interface RunningWorker {
  /** Resolves when the worker has stopped, and rejects if it broke down. */
  readonly done: Promise<void>;
  /** Rejects with the cause if Temporal or the store cannot be reached. */
  check(): Promise<void>;
  /** Resolves when no hook is under way. */
  drained(): Promise<void>;
  /** Takes no more work, and resolves when the calls in flight have finished. */
  stop(): Promise<void>;
}

const drainPollMs = 25;
const checkMs = 3000;
const versionsKept = 1000;
/** Each poll that a frozen worker has open swallows one task until that times out, so an idle worker keeps few. */
const pollers = { type: 'autoscaling', minimum: 1, initial: 2, maximum: 32 } as const;

/** Starts a worker. It polls until `stop`. */
export async function createWorker(options: WorkerOptions = {}): Promise<RunningWorker> {
  const { config = loadConfig(), calls = 256, workflowTasks = 40, cachedTurns = 500, drainMs = 600_000 } = options;
  const { address, namespace, taskQueue } = config.temporal;
  if (address === undefined) {
    throw new Refusal(
      'unavailable',
      'A worker of its own needs a Temporal server: set TEMPORAL_ADDRESS, or Temporal.Address in stepwell.yaml.',
    );
  }
  installRuntime(options.logger);
  if (!config.database) ensureHome(config);
  const store = await openStore(config);
  const toolbox = new Toolbox(config, options.tools);
  const lingering: Services['lingering'] = new Map();
  let connection: NativeConnection | undefined;
  const release = async (): Promise<void> => {
    await Promise.race([Promise.allSettled(lingering.values()), sleep(drainMs, undefined, { ref: false })]);
    await Promise.allSettled([toolbox.close(), connection?.close()]);
    await store.close();
  };

  try {
    connection = await NativeConnection.connect(connectionOptions({ ...config.temporal, address })).catch(
      (error: unknown) => {
        throw new Refusal('unavailable', `Temporal cannot be reached at ${address}: ${messageOf(error)}`);
      },
    );
    const dataConverter = { payloadConverterPath: payloadConverterPath(), payloadCodecs: [new StoreCodec(store)] };
    const client = new Client({ connection, namespace, dataConverter });
    const executions = new Executions(client, taskQueue, { eager: true });
    const [worker] = await Promise.all([
      InterpreterWorker.create({
        connection,
        namespace,
        taskQueue,
        dataConverter,
        workflowBundle: workflowBundle(),
        activities: createActivities({
          config,
          store,
          toolbox,
          executions,
          lingering,
          slots: calls,
          quick: new Memo(versionsKept),
          observer: options.observer,
          handOverAfter: options.handOverAfter,
        }),
        maxConcurrentActivityTaskExecutions: calls,
        maxConcurrentLocalActivityExecutions: calls,
        maxConcurrentWorkflowTaskExecutions: workflowTasks,
        maxCachedWorkflows: cachedTurns,
        workflowTaskPollerBehavior: pollers,
        activityTaskPollerBehavior: pollers,
        // How soon a dead worker's turns move on, and how soon an activity hears of a cancel.
        stickyQueueScheduleToStartTimeout: 2000,
        maxHeartbeatThrottleInterval: 1000,
        shutdownGraceTime: drainMs,
      }),
      ensureSearchAttributes(client, connection.operatorService),
    ]);
    const sweeper = new Sweeper(store, executions, config, Runtime.instance().logger);
    const withdraw = offerNearby(config.temporal, executions);
    const done = worker
      .run()
      .finally(withdraw)
      .finally(() => sweeper.stop().then(release));
    return {
      done,
      async check(): Promise<void> {
        await Promise.all([
          client.withDeadline(Date.now() + checkMs, () => client.workflowService.getSystemInfo({})),
          hooksUnderWay(store.db),
        ]);
      },
      async drained(): Promise<void> {
        while (worker.getState() === 'RUNNING' && (await hooksUnderWay(store.db)).length > 0) await sleep(drainPollMs);
      },
      stop(): Promise<void> {
        withdraw();
        if (worker.getState() === 'RUNNING') worker.shutdown();
        return done;
      },
    };
  } catch (error) {
    await release();
    throw error;
  }
}
