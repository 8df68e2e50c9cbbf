import { setTimeout as sleep } from 'node:timers/promises';
import { createParser, type EventSourceMessage } from 'eventsource-parser';
import type { ModelDelta, RunEvent } from '../../plan/event.ts';
import { Refusal } from '../../plan/refusal.ts';
import type { EventOptions, Page } from '../stepwell.ts';
import { type Http, path } from './http.ts';

const retryMs = 250;
const patienceMs = 30_000;

/** Outlasts a restart of the server. One that has never answered is not waited for. */
export class Patience {
  #deadline = 0;

  answered(): void {
    this.#deadline = Number.POSITIVE_INFINITY;
  }

  /** Pauses before another try, or throws the error. */
  async after(error: unknown): Promise<void> {
    this.#deadline = Math.min(this.#deadline, Date.now() + patienceMs);
    if (!(error instanceof Refusal) || error.code !== 'unavailable' || Date.now() > this.#deadline) throw error;
    await sleep(retryMs);
  }
}

export async function* remoteEvents(
  http: Http,
  id: string,
  options: EventOptions,
): AsyncGenerator<RunEvent | ModelDelta> {
  try {
    yield* (options.follow ? streamed : paged)(http, path`/v1/runs/${id}/events`, options);
  } catch (error) {
    if (!options.signal?.aborted) throw error;
  }
}

async function* paged(http: Http, to: string, { after, signal }: EventOptions): AsyncGenerator<RunEvent> {
  for (let cursor: string | null | undefined; cursor !== null; ) {
    const page: Page<RunEvent> = await http.json('GET', to, { query: { after, cursor }, signal });
    yield* page.items;
    cursor = page.next;
  }
}

async function* streamed(http: Http, to: string, options: EventOptions): AsyncGenerator<RunEvent | ModelDelta> {
  const { after, deltas = false, signal } = options;
  const query = { after, deltas, follow: options.follow === true ? 'turn' : 'forever' };
  const patience = new Patience();
  const headers = { accept: 'text/event-stream', 'last-event-id': '' };
  const take = (response: Response): AsyncIterable<EventSourceMessage | 'end'> => {
    patience.answered();
    return messagesOf(response);
  };
  for (;;) {
    try {
      for await (const message of http.stream('GET', to, { query, headers, signal }, take)) {
        if (message === 'end') return;
        headers['last-event-id'] = message.id ?? '';
        yield JSON.parse(message.data) as RunEvent | ModelDelta;
      }
      await sleep(retryMs);
    } catch (error) {
      http.ended.throwIfAborted();
      await patience.after(error);
    }
  }
}

async function* messagesOf({ body, headers }: Response): AsyncGenerator<EventSourceMessage | 'end'> {
  if (!body) return yield 'end';
  if (!headers.get('content-type')?.startsWith('text/event-stream'))
    throw new Refusal('invalid_input', 'The server sent no event stream. Is it a "stepwell serve"?');
  const found: (EventSourceMessage | 'end')[] = [];
  const parser = createParser({
    onEvent: (message) => found.push(message),
    onComment: (comment) => comment === 'end' && found.push('end'),
  });
  for await (const text of body.pipeThrough(new TextDecoderStream())) {
    parser.feed(text);
    yield* found.splice(0);
  }
}
