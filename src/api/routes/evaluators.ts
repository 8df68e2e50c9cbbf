import type { Routes } from '../app.ts';
import { exactly, named, responds, text } from '../schemas/parts.ts';
import { readBodiesAsText } from '../validation.ts';
import { workflowParams } from './workflows.ts';

const shared = {
  tags: ['evaluations'],
  params: workflowParams,
  response: responds(200, 'The evaluators.', named('Evaluators')),
};

export const evaluatorRoutes: Routes = (app, { stepwell }) => {
  readBodiesAsText(app);

  app.put(
    '/v1/workflows/:ref/evaluators',
    {
      schema: {
        ...shared,
        operationId: 'pushEvaluators',
        summary: "Check an evaluators file, and make it a workflow's",
        consumes: ['application/yaml'],
        querystring: exactly({ file: { ...text, description: 'The name that diagnostics give it.' } }),
        body: text,
      },
    },
    ({ params, query: { file = 'evaluators.yaml' }, body }) =>
      stepwell.evaluators.push(params.ref, { file, text: body }),
  );

  app.get(
    '/v1/workflows/:ref/evaluators',
    { schema: { ...shared, operationId: 'getEvaluators', summary: "Read a workflow's evaluators" } },
    ({ params }) => stepwell.evaluators.get(params.ref),
  );
};
