import { comparisonSorts } from '../../evals/evaluations.ts';
import { csvReport } from '../../evals/reports/csv.ts';
import { junitReport } from '../../evals/reports/junit.ts';
import { Refusal } from '../../plan/refusal.ts';
import type { Routes } from '../app.ts';
import { count, exactly, flag, listOf, named, pageOf, paging, responds, text } from '../schemas/parts.ts';
import { modelsOf, turnFields } from '../turns.ts';
import { pinFields, workflowParams } from './workflows.ts';

const tags = ['evaluations'];
const ofExperiment = { tags, params: exactly({ id: text }, ['id']) };
const theProgress = (status: number): ReturnType<typeof responds> =>
  responds(status, 'The experiment, without its examples.', named('ExperimentProgress'));
const concurrency = { ...count, description: 'How many runs are under way at once.' } as const;

const startBody = exactly({
  ...pinFields,
  dataset: { ...text, description: "The id of an uploaded dataset; the workflow's own, if absent." },
  evaluators: {
    anyOf: [exactly({ file: text, text }, ['file', 'text']), { type: 'null' }],
    description: "An evaluators file; the workflow's own, if absent; none, if null.",
  },
  examples: { ...listOf(text), description: 'Only these examples.' },
  repeat: { ...count, description: 'How many times each example runs.' },
  concurrency,
  model: turnFields.model,
  live: { ...flag, description: 'Makes calls that are not idempotent, and waits for people.' },
  resume: { ...flag, description: 'Goes on with the same experiment, if the last one did not finish.' },
});

const reports = {
  csv: { write: csvReport, type: 'text/csv; charset=utf-8', extension: 'csv' },
  junit: { write: junitReport, type: 'application/xml; charset=utf-8', extension: 'xml' },
};

export const experimentRoutes: Routes = (app, api) => {
  const { experiments, workflows } = api.stepwell;

  app.post(
    '/v1/workflows/:ref/experiments',
    {
      schema: {
        operationId: 'startExperiment',
        summary: 'Start an experiment, which the server finishes',
        tags,
        params: workflowParams,
        body: startBody,
        response: theProgress(201),
      },
    },
    async ({ params, body: { version, callees, dataset, model, ...options } }, reply) => {
      const workflow = { ...(await workflows.get(params.ref, version)), callees };
      // A live experiment changes the world as a run does.
      if (options.live && workflow.access === 'manual') {
        const message = `${workflow.name} cannot be run live through the API. Add "- type: api" to its triggerMethods.`;
        throw new Refusal('api_trigger_disabled', message);
      }
      const chosen = { dataset: dataset === undefined ? undefined : { id: dataset }, model: modelsOf(api, model) };
      const experiment = await experiments.start(workflow, { ...options, ...chosen, served: true });
      return reply
        .code(201)
        .header('location', `/v1/experiments/${experiment.id}`)
        .send(await experiment.progress());
    },
  );

  app.get(
    '/v1/experiments',
    {
      schema: {
        operationId: 'listExperiments',
        summary: 'List experiments, newest first',
        tags,
        querystring: exactly({ workflow: text, ...paging }),
        response: responds(200, 'A page of experiments.', pageOf(named('ExperimentSummary'))),
      },
    },
    ({ query }) => experiments.list(query),
  );

  app.get(
    '/v1/experiments/:id',
    {
      schema: {
        ...ofExperiment,
        operationId: 'getExperiment',
        summary: 'Read an experiment, with the result of each example',
        querystring: exactly({
          format: { ...text, enum: ['csv', 'junit'], description: 'A report, in place of JSON.' },
        }),
        response: responds(200, 'The experiment.', named('Experiment')),
      },
    },
    async ({ params, query }, reply) => {
      const experiment = await experiments.get(params.id).read();
      if (!query.format) return experiment;
      const { write, type, extension } = reports[query.format];
      return reply
        .type(type)
        .header('content-disposition', `attachment; filename="${experiment.id}.${extension}"`)
        .send(write(experiment));
    },
  );

  app.get(
    '/v1/experiments/:id/progress',
    {
      schema: {
        ...ofExperiment,
        operationId: 'getExperimentProgress',
        summary: "Read an experiment's totals so far",
        response: theProgress(200),
      },
    },
    ({ params }) => experiments.get(params.id).progress(),
  );

  app.get(
    '/v1/experiments/:before/compare/:after',
    {
      schema: {
        operationId: 'compareExperiments',
        summary: 'Compare two completed experiments of one workflow',
        tags,
        params: exactly({ before: text, after: text }, ['before', 'after']),
        querystring: exactly({
          regressionThreshold: { ...text, minLength: 1, description: 'A number from 0 to 1; 0.05 if absent.' },
          sort: { ...text, enum: comparisonSorts },
        }),
        response: responds(200, 'The change in each example.', named('Comparison')),
      },
    },
    ({ params, query: { regressionThreshold: threshold, sort } }) =>
      experiments.compare(params.before, params.after, {
        sort,
        regressionThreshold: threshold === undefined ? undefined : Number(threshold),
      }),
  );

  app.post(
    '/v1/experiments/:id/resume',
    {
      schema: {
        ...ofExperiment,
        operationId: 'resumeExperiment',
        summary: 'Have the server finish an interrupted experiment',
        body: exactly({ concurrency }),
        response: theProgress(200),
      },
    },
    async ({ params, body }) => {
      const experiment = experiments.get(params.id);
      await experiment.resume({ ...body, served: true });
      return experiment.progress();
    },
  );

  app.post(
    '/v1/experiments/:id/cancel',
    {
      schema: {
        ...ofExperiment,
        operationId: 'cancelExperiment',
        summary: 'Cancel an experiment and its runs',
        body: exactly({}),
        response: theProgress(200),
      },
    },
    async ({ params }) => {
      const experiment = experiments.get(params.id);
      await experiment.cancel();
      return experiment.progress();
    },
  );

  app.delete(
    '/v1/experiments/:id',
    {
      schema: {
        ...ofExperiment,
        operationId: 'deleteExperiment',
        summary: 'Delete an experiment and its runs',
        response: responds(204, 'It is gone.'),
      },
    },
    async ({ params }, reply) => {
      await experiments.get(params.id).delete();
      return reply.code(204).send();
    },
  );
};
