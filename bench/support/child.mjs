import { fork } from 'node:child_process';
import { once } from 'node:events';

/** Starts a module that calls `serve`, and has it run its `start`. What it prints goes to standard error. */
export async function startChild(url, settings) {
  const child = fork(url, { stdio: ['ignore', 2, 2, 'ipc'] });
  const exited = once(child, 'exit');
  const pending = new Map();
  let lastId = 0;
  child.on('message', ({ id, value, error }) => {
    const { resolve, reject } = pending.get(id);
    pending.delete(id);
    if (error) reject(new Error(error));
    else resolve(value);
  });
  child.on('exit', (code, signal) => {
    for (const { reject } of pending.values()) reject(new Error(`The process ended with ${signal ?? code}.`));
  });
  const call = (method, ...args) =>
    new Promise((resolve, reject) => {
      pending.set(++lastId, { resolve, reject });
      child.send({ id: lastId, method, args }, (error) => error && reject(error));
    });
  const stop = async () => {
    child.kill('SIGTERM');
    await exited;
  };
  try {
    return { call, stop, started: await call('start', settings) };
  } catch (error) {
    await stop();
    throw error;
  }
}

/** Answers the parent's calls, and ends with it, after `methods.end` if there is one. */
export function serve(methods) {
  const end = () => Promise.resolve(methods.end?.()).finally(() => process.kill(process.pid, 'SIGKILL'));
  // A process with nothing to end keeps the signals' own effect, which works even if it is busy.
  for (const event of methods.end ? ['disconnect', 'SIGTERM', 'SIGINT'] : ['disconnect']) process.on(event, end);
  process.on('message', async ({ id, method, args }) => {
    try {
      process.send({ id, value: await methods[method](...args) });
    } catch (error) {
      process.send({ id, error: [error.message, error.cause?.message].filter(Boolean).join(': ') || String(error) });
    }
  });
}
