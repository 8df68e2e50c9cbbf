import type { RunHandle } from '../../client/stepwell.ts';
import type { RunEvent } from '../../plan/event.ts';
import type { Routes } from '../app.ts';
import { streamEvents } from '../event-stream.ts';
import { count, exactly, flag, named, pageOf, paging, responds, text } from '../schemas/parts.ts';
import { runParams } from '../turns.ts';

const querystring = exactly({
  after: { ...count, description: 'Only events whose `seq` is greater.' },
  limit: paging.limit,
  cursor: { ...paging.cursor, pattern: '^\\d{1,15}$' },
  follow: { ...text, enum: ['turn', 'forever'], description: 'A stream ends when the turn ends or waits, or never.' },
  deltas: { ...flag, description: 'Whether a stream carries `model.delta`; true if absent.' },
});

const content = { 'application/json': { schema: pageOf(named('Event')) }, 'text/event-stream': { schema: text } };

export const eventRoutes: Routes = (app, api) => {
  app.get(
    '/v1/runs/:id/events',
    {
      exposeHeadRoute: false,
      schema: {
        operationId: 'listEvents',
        summary: "Read a run's events, or stream them with Accept: text/event-stream",
        tags: ['runs'],
        params: runParams,
        querystring,
        headers: {
          type: 'object',
          properties: { 'last-event-id': { ...text, pattern: '^(\\d{1,15}(\\.\\d{1,15})?)?$' } },
        } as const,
        response: {
          ...responds(204, 'A stream was resumed, and there is nothing more to send.'),
          200: { description: 'A page of events, or a stream of them.', content },
        },
      },
    },
    ({ params, query, headers }, reply) => {
      const run = api.stepwell.runs.get(params.id);
      const after = Number(query.cursor ?? query.after ?? 0);
      if (!headers.accept?.includes('text/event-stream')) return pageOfEvents(run, after, query.limit ?? 1000);
      return streamEvents(reply, run, {
        after,
        lastId: headers['last-event-id'],
        follow: query.follow === 'forever' ? 'forever' : true,
        deltas: query.deltas ?? true,
        signal: api.signalOf(reply),
      });
    },
  );
};

async function pageOfEvents(run: RunHandle, after: number, limit: number): Promise<object> {
  const items: RunEvent[] = [];
  for await (const event of run.events({ after })) {
    if (items.length === limit) return { items, next: String(items.at(-1)?.seq) };
    if (event.type !== 'model.delta') items.push(event);
  }
  return { items, next: null };
}
