import type { FastifyReply } from 'fastify';
import type { RunHandle } from '../../client/stepwell.ts';
import { type Rehearsal, runStatuses } from '../../plan/run.ts';
import type { Routes } from '../app.ts';
import { anyObject, exactly, flag, listOf, named, pageOf, paging, responds, text } from '../schemas/parts.ts';
import { jsonOrForm, modelsOf, runAfter, runParams, turnBody, turnFields, turnOf, waitQuery } from '../turns.ts';
import { formAsBody } from '../uploads.ts';
import { pinFields, workflowParams } from './workflows.ts';

const tags = ['runs'];
const ofRun = { tags, params: runParams };
const theRun = (status: number): ReturnType<typeof responds> => responds(status, 'The run.', named('Run'));

const startBody = exactly({
  ...turnFields,
  start: { ...flag, description: 'False leaves the run `created`.' },
  id: { ...text, description: "The run's id. The same id and request give the same run." },
  tags: { ...listOf({ ...text, maxLength: 200 }), maxItems: 50 },
  ...pinFields,
  rehearsal: {
    ...exactly({ live: flag, mocks: anyObject, patches: anyObject, answers: anyObject, replaced: listOf(text) }, [
      'live',
      'mocks',
      'patches',
      'answers',
    ]),
    description: 'Makes the run part of an evaluation.',
  },
});

const rerunBody = exactly({
  from: { ...text, description: 'Reuse only the calls before this step.' },
  latest: { ...flag, description: 'Run the latest pushed version.' },
  model: turnFields.model,
});

/** Set before any waiting, so that even a later failure tells the caller which run was made. */
function created(reply: FastifyReply, { id }: RunHandle): FastifyReply {
  return reply.code(201).header('location', `/v1/runs/${id}`);
}

export const runRoutes: Routes = (app, api) => {
  const { runs, workflows } = api.stepwell;

  app.post(
    '/v1/workflows/:ref/runs',
    {
      preValidation: formAsBody,
      schema: {
        operationId: 'startRun',
        summary: 'Start a run',
        tags,
        consumes: jsonOrForm,
        params: workflowParams,
        querystring: waitQuery,
        headers: {
          type: 'object',
          properties: { 'idempotency-key': { ...text, minLength: 1, description: 'Gives the same run again.' } },
        } as const,
        body: startBody,
        response: theRun(201),
      },
    },
    async (request, reply) => {
      const { params, query, headers, body } = request;
      const { version, callees } = body;
      const key = headers['idempotency-key'];
      const isPinned = version !== undefined || callees;
      const run = await runs.start(isPinned ? { ...(await workflows.get(params.ref, version)), callees } : params.ref, {
        ...turnOf(api, request, body),
        id: body.id,
        start: body.start,
        tags: body.tags,
        rehearsal: body.rehearsal as Rehearsal | undefined,
        idempotencyKey: key && Buffer.from(key, 'latin1').toString(),
        viaApi: true,
      });
      return runAfter(api, created(reply, run), run, query);
    },
  );

  app.get(
    '/v1/runs',
    {
      schema: {
        operationId: 'listRuns',
        summary: 'List runs, newest first',
        tags,
        querystring: exactly({ workflow: text, status: { ...text, enum: runStatuses }, ...paging }),
        response: responds(200, 'A page of runs.', pageOf(named('RunSummary'))),
      },
    },
    ({ query }) => runs.list(query),
  );

  app.get(
    '/v1/runs/:id',
    {
      schema: { ...ofRun, operationId: 'getRun', summary: 'Read a run', querystring: waitQuery, response: theRun(200) },
    },
    ({ params, query }, reply) => runAfter(api, reply, runs.get(params.id), query),
  );

  app.patch(
    '/v1/runs/:id',
    {
      preValidation: formAsBody,
      schema: {
        ...ofRun,
        operationId: 'updateRun',
        summary: 'Replace the input of a run that is still created',
        consumes: jsonOrForm,
        body: turnBody,
        response: theRun(200),
      },
    },
    async (request) => {
      const run = runs.get(request.params.id);
      await run.update(turnOf(api, request, request.body));
      return run.read();
    },
  );

  app.post(
    '/v1/runs/:id/start',
    {
      schema: {
        ...ofRun,
        operationId: 'startCreatedRun',
        summary: 'Start a run that is still created',
        querystring: waitQuery,
        body: exactly({}),
        response: theRun(200),
      },
    },
    async ({ params, query }, reply) => {
      const run = runs.get(params.id);
      await run.start();
      return runAfter(api, reply, run, query);
    },
  );

  app.post(
    '/v1/runs/:id/turns',
    {
      preValidation: formAsBody,
      schema: {
        ...ofRun,
        operationId: 'sendTurn',
        summary: 'Open the next turn',
        consumes: jsonOrForm,
        querystring: waitQuery,
        body: turnBody,
        response: theRun(200),
      },
    },
    async (request, reply) => {
      const run = runs.get(request.params.id);
      await run.send(turnOf(api, request, request.body));
      return runAfter(api, reply, run, request.query);
    },
  );

  app.post(
    '/v1/runs/:id/cancel',
    {
      schema: {
        ...ofRun,
        operationId: 'cancelRun',
        summary: "Cancel a run's turn",
        body: exactly({}),
        response: responds(200, 'The run. It turns `cancelled` once its calls have closed.', named('Run')),
      },
    },
    async ({ params }) => {
      const run = runs.get(params.id);
      await run.cancel();
      return run.read();
    },
  );

  app.post(
    '/v1/runs/:id/rerun',
    {
      schema: {
        ...ofRun,
        operationId: 'rerun',
        summary: "Start a new run that reuses this one's finished calls",
        querystring: waitQuery,
        body: rerunBody,
        response: theRun(201),
      },
    },
    async ({ params, query, body }, reply) => {
      const run = await runs.get(params.id).rerun({ ...body, model: modelsOf(api, body.model) });
      return runAfter(api, created(reply, run), run, query);
    },
  );

  app.delete(
    '/v1/runs/:id',
    {
      schema: {
        ...ofRun,
        operationId: 'deleteRun',
        summary: 'Stop and delete a run',
        response: responds(204, 'Deleted.'),
      },
    },
    async ({ params }, reply) => {
      await runs.get(params.id).delete();
      return reply.code(204).send();
    },
  );
};
