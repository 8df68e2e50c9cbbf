import { EventEmitter, once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import { Session } from 'node:inspector/promises';
import { join } from 'node:path';

const listed = 12;

/** Profiles every thread of this process; workflow code has one of its own. Gives the function that stops and saves. */
export async function startProfile() {
  const session = new Session();
  session.connect();
  const threads = new Map([['main', (method) => session.post(method)]]);
  const replies = new EventEmitter();
  let lastId = 0;
  session.on('NodeWorker.receivedMessageFromWorker', ({ params }) => {
    const { id, result } = JSON.parse(params.message);
    replies.emit(String(id), result);
  });
  session.on('NodeWorker.attachedToWorker', ({ params: { sessionId, workerInfo } }) =>
    threads.set(`thread-${workerInfo.workerId}`, async (method) => {
      const id = ++lastId;
      const reply = once(replies, String(id));
      await session.post('NodeWorker.sendMessageToWorker', { sessionId, message: JSON.stringify({ id, method }) });
      return (await reply)[0];
    }),
  );
  await session.post('NodeWorker.enable', { waitForDebuggerOnStart: false });
  const profiled = [...threads];
  for (const [, post] of profiled) await post('Profiler.enable').then(() => post('Profiler.start'));

  return async (folder, name) => {
    mkdirSync(folder, { recursive: true });
    const summaries = [];
    for (const [thread, post] of profiled) {
      const { profile } = await post('Profiler.stop');
      const file = join(folder, `${name}.${thread}.cpuprofile`);
      writeFileSync(file, JSON.stringify(profile));
      summaries.push({ file, ...summarise(profile) });
    }
    session.disconnect();
    return summaries;
  };
}

/** The functions with the most time of their own. */
function summarise({ nodes, samples, timeDeltas }) {
  const frames = new Map(nodes.map(({ id, callFrame }) => [id, callFrame]));
  const times = new Map();
  for (const [i, id] of samples.entries()) {
    const { functionName, url, lineNumber } = frames.get(id);
    // The first sample is the profiler's own start.
    if (i === 0 || functionName === '(idle)') continue;
    const place = url && ` ${url.replace(/.*\/(node_modules|dist)\//, '')}:${lineNumber + 1}`;
    const key = `${functionName || '(anonymous)'}${place}`;
    times.set(key, (times.get(key) ?? 0) + timeDeltas[i] / 1000);
  }
  const busyMs = [...times.values()].reduce((sum, ms) => sum + ms, 0);
  return { busyMs, top: [...times].sort((a, b) => b[1] - a[1]).slice(0, listed) };
}
