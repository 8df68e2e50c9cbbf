import { once } from 'node:events';
import type { OutgoingHttpHeaders } from 'node:http';
import type { FastifyReply } from 'fastify';
import type { EventOptions, RunHandle } from '../client/stepwell.ts';
import { messageOf } from '../plan/failure.ts';

interface StreamOptions extends Required<EventOptions> {
  /** An event's id is its `seq`. The nth piece of text after it has the id `seq.n`, so none is sent twice. */
  lastId: string | undefined;
}

const keepAliveMs = 15_000;

/** Sends server-sent events, no faster than the caller reads them. A stream that is complete ends with the comment `end`. */
export async function streamEvents(reply: FastifyReply, run: RunHandle, options: StreamOptions): Promise<FastifyReply> {
  const { lastId, signal } = options;
  let [seq = options.after, piecesSeen = 0] = lastId ? lastId.split('.').map(Number) : [];
  // Read before the headers go, so that an unknown run or an outage gets its status.
  const { status } = await run.read();
  const mayBeOver = lastId && options.follow === true && status !== 'queued' && status !== 'running';
  // 204 is how a browser's EventSource is told not to reconnect.
  if (mayBeOver && !(await hasEventsAfter(run, seq))) return reply.code(204).send();

  const response = reply.hijack().raw;
  response.writeHead(200, {
    ...(reply.getHeaders() as OutgoingHttpHeaders),
    'content-type': 'text/event-stream; charset=utf-8',
    'x-accel-buffering': 'no',
  });
  response.flushHeaders();
  const keepAlive = setInterval(() => response.writableNeedDrain || response.write(':\n\n'), keepAliveMs);
  let pieces = 0;
  try {
    for await (const event of run.events({ ...options, after: seq })) {
      if (event.type !== 'model.delta') [seq, pieces, piecesSeen] = [event.seq, 0, 0];
      else if (++pieces <= piecesSeen) continue;
      const frame = `id: ${pieces ? `${seq}.${pieces}` : seq}\nevent: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`;
      if (!response.write(frame)) await once(response, 'drain', { signal });
    }
    if (!signal.aborted) response.write(': end\n\n');
  } catch (error) {
    // The caller reconnects, and is told then what is wrong.
    if (!signal.aborted) reply.log.warn(`A stream of ${run.id} broke off: ${messageOf(error)}`);
  } finally {
    clearInterval(keepAlive);
    response.end();
  }
  return reply;
}

async function hasEventsAfter(run: RunHandle, after: number): Promise<boolean> {
  for await (const _ of run.events({ after })) return true;
  return false;
}
