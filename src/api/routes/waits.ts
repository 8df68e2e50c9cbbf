import type { FromSchema } from 'json-schema-to-ts';
import type { RunHandle } from '../../client/stepwell.ts';
import type { Json } from '../../plan/json.ts';
import { Refusal } from '../../plan/refusal.ts';
import type { Routes } from '../app.ts';
import { anyJson, exactly, named, pageOf, paging, responds, text } from '../schemas/parts.ts';
import { runAfter, runParams, waitQuery } from '../turns.ts';

export const answerBody = exactly({
  value: { ...anyJson, description: "The answer, which must match the wait's schema." },
  decline: { type: 'boolean', enum: [true], description: 'Refuses to answer.' },
});

export async function answer(run: RunHandle, body: FromSchema<typeof answerBody>, wait?: string): Promise<RunHandle> {
  const { value, decline } = body;
  if ((value === undefined) === !decline) throw new Refusal('invalid_answer', 'Give either value or decline.');
  await (decline ? run.decline(wait) : run.answer(value as Json, wait));
  return run;
}

const tags = ['waits'];
const answering = { tags, querystring: waitQuery, body: answerBody, response: responds(200, 'The run.', named('Run')) };

export const waitRoutes: Routes = (app, api) => {
  const { runs, waits } = api.stepwell;

  app.get(
    '/v1/waits',
    {
      schema: {
        operationId: 'listWaits',
        summary: 'List open waits, oldest first',
        tags,
        querystring: exactly(paging),
        response: responds(200, 'A page of waits.', pageOf(named('ListedWait'))),
      },
    },
    ({ query }) => waits.list(query),
  );

  app.post(
    '/v1/runs/:id/waits/:wait',
    {
      schema: {
        ...answering,
        operationId: 'answerWait',
        summary: 'Answer or decline a wait',
        params: exactly({ id: text, wait: text }, ['id', 'wait']),
      },
    },
    async ({ params, query, body }, reply) =>
      runAfter(api, reply, await answer(runs.get(params.id), body, params.wait), query),
  );

  app.post(
    '/v1/runs/:id/answer',
    {
      schema: {
        ...answering,
        operationId: 'answerRun',
        summary: "Answer or decline a run's only wait",
        params: runParams,
      },
    },
    async ({ params, query, body }, reply) => runAfter(api, reply, await answer(runs.get(params.id), body), query),
  );
};
