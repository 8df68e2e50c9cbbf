import type { Routes } from '../app.ts';
import { HttpRefusal } from '../problems.ts';
import { exactly, mapOf, named, pageOf, paging, responds, text } from '../schemas/parts.ts';
import { readBodiesAsText } from '../validation.ts';

export const workflowParams = exactly({ ref: { ...text, description: 'A name, `workflows.<name>` or an id.' } }, [
  'ref',
]);

/** What names one version of a workflow, and of each that it calls. */
export const pinFields = {
  version: { ...text, description: 'A pushed or staged version; the latest, if absent.' },
  callees: { ...mapOf(text), description: "Callees' versions by name, as staging gave them." },
} as const;

const tags = ['workflows'];
const largestBody = 2 * 1024 * 1024;

export const workflowRoutes: Routes = (app, { stepwell }) => {
  readBodiesAsText(app);

  app.post(
    '/v1/workflows',
    {
      bodyLimit: largestBody,
      async preValidation({ body }): Promise<void> {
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
