import { createRequire } from 'node:module';
import { availableParallelism } from 'node:os';
import { Worker } from 'node:worker_threads';
import { FailureError } from '../../plan/failure.ts';
import type { Outcome, Report, Request } from './thread.ts';

export interface ThreadOptions {
  signal: AbortSignal;
  /** Counts from when the function is called: not queueing, thread start or the module's loading. */
  timeoutMs?: number;
  /** The run that the task is for. One owner never holds every thread. Tasks with none share by module. */
  owner?: string;
}

interface Task {
  request: Request;
  owner: string;
  timeoutMs: number | undefined;
  resolve(value: unknown): void;
  reject(reason: unknown): void;
}

interface Thread {
  worker: Worker;
  modules: Set<string>;
  task?: Task | undefined;
  /** When it was given its task. */
  since: number;
  /** The task's time limit, or the end of an idle thread. */
  timer?: NodeJS.Timeout;
}

const heapLimitMb = 512;
/** A thread that holds more than this after a task is replaced, which gives the memory back at once. */
const retainedBytes = 256 * 1024 * 1024;
const idleMs = 30_000;
/** How many tasks start at once, and the most that one owner runs. */
const width = Math.min(Math.max(availableParallelism(), 2), 4);
/** A task that has run this long stops counting towards `width`, so that quick ones get past it. */
const slowMs = 250;
const maxThreads = 12;

const threads = new Set<Thread>();
const queue = new Set<Task>();
let recheck: NodeJS.Timeout | undefined;

/**
 * Calls an exported function on a worker thread. `module` is a path under `dist`. Arguments and the result are cloned,
 * so a `Buffer` arrives as a `Uint8Array`. Rejects with the signal's reason, the function's own `FailureError`, or one
 * coded `timeout` or `out_of_memory`.
 */
export async function inThread<T>(
  module: string,
  exportName: string,
  args: unknown[],
  { signal, timeoutMs, owner = module }: ThreadOptions,
): Promise<T> {
  signal.throwIfAborted();
  let abort = (): void => {};
  try {
    return (await new Promise<unknown>((resolve, reject) => {
      const task: Task = { request: { module, exportName, args }, owner, timeoutMs, resolve, reject };
      abort = (): void => {
        queue.delete(task);
        reject(signal.reason);
        for (const thread of threads) if (thread.task === task) end(thread);
      };
      signal.addEventListener('abort', abort);
      queue.add(task);
      dispatch();
    })) as T;
  } finally {
    signal.removeEventListener('abort', abort);
  }
}

function dispatch(): void {
  while (queue.size) {
    const busy = [...threads].filter((thread) => thread.task);
    const fresh = busy.filter((thread) => performance.now() - thread.since < slowMs);
    const task = fresh.length < width && busy.length < maxThreads ? nextTask(busy) : undefined;
    if (!task) break;
    queue.delete(task);
    const idle = [...threads].filter((thread) => !thread.task);
    assign(idle.find((thread) => thread.modules.has(task.request.module)) ?? idle[0] ?? start(), task);
  }
  if (!queue.size || recheck) return;
  recheck = setTimeout(() => {
    recheck = undefined;
    dispatch();
  }, slowMs / 2).unref();
}

/** The oldest task of the owner that is running the fewest. */
function nextTask(busy: Thread[]): Task | undefined {
  let next: Task | undefined;
  let fewest = width;
  for (const task of queue) {
    const running = busy.filter((thread) => thread.task?.owner === task.owner).length;
    if (running === 0) return task;
    if (running < fewest) [next, fewest] = [task, running];
  }
  return next;
}

function start(): Thread {
  const worker = new Worker(createRequire(import.meta.url).resolve('#dist/activities/threads/thread.js'), {
    execArgv: [],
    resourceLimits: { maxOldGenerationSizeMb: heapLimitMb },
  });
  const thread: Thread = { worker, modules: new Set(), since: 0 };
  worker.on('message', (report: Report) => {
    if (report === 'started') startClock(thread);
    else finish(thread, report.outcome, report.heldBytes);
  });
  worker.on('error', (error: NodeJS.ErrnoException) => {
    const message = `The work needed more than the ${heapLimitMb} MB of memory that one task may use.`;
    end(thread, error.code === 'ERR_WORKER_OUT_OF_MEMORY' ? new FailureError('out_of_memory', message) : error);
  });
  worker.on('exit', (code) => end(thread, new Error(`A worker thread ended early, with the code ${code}.`)));
  threads.add(thread);
  return thread;
}

function assign(thread: Thread, task: Task): void {
  clearTimeout(thread.timer);
  thread.task = task;
  thread.since = performance.now();
  thread.modules.add(task.request.module);
  thread.worker.ref();
  try {
    thread.worker.postMessage(task.request);
  } catch (error) {
    end(thread, error);
  }
}

function startClock(thread: Thread): void {
  const { task } = thread;
  if (task?.timeoutMs === undefined) return;
  const expire = (): void => {
    if (thread.task !== task) return;
    end(thread, new FailureError('timeout', `The work did not finish within ${task.timeoutMs} ms.`));
  };
  // If this thread was held up, a result that came in time is read before the immediate runs.
  thread.timer = setTimeout(() => setImmediate(expire), task.timeoutMs);
}

function finish(thread: Thread, outcome: Outcome, heldBytes: number): void {
  const { task } = thread;
  if (!task) return;
  if ('value' in outcome) task.resolve(outcome.value);
  else if ('error' in outcome) task.reject(new Error(outcome.error));
  else task.reject(new FailureError(outcome.failure.code, outcome.failure.message, outcome.failure));
  thread.task = undefined;
  thread.worker.unref();
  clearTimeout(thread.timer);
  thread.timer = setTimeout(() => end(thread), idleMs).unref();
  if (heldBytes > retainedBytes) end(thread);
  else dispatch();
}

function end(thread: Thread, reason?: unknown): void {
  if (!threads.delete(thread)) return;
  clearTimeout(thread.timer);
  thread.task?.reject(reason);
  thread.task = undefined;
  void thread.worker.terminate();
  // Tasks that share an aborted signal leave the queue first, so that no thread starts for them.
  queueMicrotask(dispatch);
}
