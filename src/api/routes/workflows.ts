import type { FastifyRequest } from 'fastify';
import type { Routes } from '../app.ts';
import { HttpRefusal } from '../problems.ts';
import { exactly, named, pageOf, paging, responds, text } from '../schemas/parts.ts';
import { textOf } from '../validation.ts';

export const workflowParams = exactly({ ref: { ...text, description: 'A name, `workflows.<name>` or an id.' } }, [
  'ref',
]);

const tags = ['workflows'];
const largestBody = 2 * 1024 * 1024;

export const workflowRoutes: Routes = (app, { stepwell }) => {
  // Tools label YAML in many ways, so this route reads any body as text.
  app.removeAllContentTypeParsers();
  app.addContentTypeParser('*', { parseAs: 'buffer' }, async (_: FastifyRequest, body: Buffer) => textOf(body));

  app.post(
    '/v1/workflows',
    {
      bodyLimit: largestBody,
      async preValidation({ body }) {
        if (typeof body !== 'string') throw new HttpRefusal(400, "Send the workflow's YAML as the body.");
      },
      schema: {
        operationId: 'pushWorkflow',
        summary: 'Check a workflow, and make it the latest version',
        tags,
        consumes: ['application/yaml'],
        body: text,
        response: responds(201, 'The pushed version.', named('Workflow')),
      },
    },
    async ({ body }, reply) => {
      const [pushed] = await stepwell.workflows.push({ file: 'workflow.yaml', text: body });
      return reply.code(201).header('location', `/v1/workflows/${pushed?.id}`).send(pushed);
    },
  );

  app.get(
    '/v1/workflows',
    {
      schema: {
        operationId: 'listWorkflows',
        summary: 'List the pushed workflows, by name',
        tags,
        querystring: exactly(paging),
        response: responds(200, 'A page of latest versions.', pageOf(named('Workflow'))),
      },
    },
    async ({ query: { limit = 50, cursor = '' } }) => {
      const rest = (await stepwell.workflows.list()).filter(({ name }) => name > cursor);
      const items = rest.sort((a, b) => (a.name < b.name ? -1 : 1)).slice(0, limit);
      return { items, next: rest.length > limit ? items.at(-1)?.name : null };
    },
  );

  app.get(
    '/v1/workflows/:ref',
    {
      schema: {
        operationId: 'getWorkflow',
        summary: 'Read a workflow, with its source, plan and versions',
        tags,
        params: workflowParams,
        querystring: exactly({ version: { ...text, description: 'The latest, if absent.' } }),
        response: responds(200, 'The workflow.', named('WorkflowDetails')),
      },
    },
    ({ params, query }) => stepwell.workflows.get(params.ref, query.version),
  );
};
