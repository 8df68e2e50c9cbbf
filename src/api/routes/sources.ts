import type { FromSchema } from 'json-schema-to-ts';
import type { WorkflowSource } from '../../client/stepwell.ts';
import type { Routes } from '../app.ts';
import { anyObject, exactly, listOf, mapOf, named, record, responds, text } from '../schemas/parts.ts';

const source = exactly(
  {
    file: { ...text, description: 'The name that diagnostics give it.' },
    text,
    assets: { ...mapOf(text), description: 'The files that it names, in base64, by the path written in it.' },
  },
  ['file', 'text'],
);

const sourcesBody = exactly({ sources: { ...listOf(source), minItems: 1, maxItems: 200 } }, ['sources']);

function sourcesOf({ sources }: FromSchema<typeof sourcesBody>): [WorkflowSource, ...WorkflowSource[]] {
  const decoded = sources.map(({ assets = {}, ...rest }): WorkflowSource => {
    const files = Object.entries(assets).map(([path, base64]) => [path, Buffer.from(base64, 'base64')]);
    return { ...rest, assets: Object.fromEntries(files) };
  });
  return decoded as [WorkflowSource, ...WorkflowSource[]];
}

const shared = { tags: ['workflows'], body: sourcesBody };

export const sourceRoutes: Routes = (app, { stepwell: { workflows } }) => {
  app.post(
    '/v1/sources/check',
    {
      schema: {
        ...shared,
        operationId: 'checkSources',
        summary: 'Check workflows, and store nothing',
        response: responds(
          200,
          'The diagnostics, and the plans if none is an error.',
          record({ diagnostics: listOf(named('Diagnostic')), plans: listOf(anyObject) }),
        ),
      },
    },
    ({ body }) => workflows.check(...sourcesOf(body)),
  );

  app.post(
    '/v1/sources/stage',
    {
      schema: {
        ...shared,
        operationId: 'stageSources',
        summary: 'Store a workflow and its callees, without making them the latest',
        response: responds(201, "The first source's version. Start it by `version` and `callees`.", named('Workflow')),
      },
    },
    async ({ body }, reply) => reply.code(201).send(await workflows.stage(...sourcesOf(body))),
  );

  app.post(
    '/v1/sources/push',
    {
      schema: {
        ...shared,
        operationId: 'pushSources',
        summary: 'Push several workflows at once, or none of them',
        response: responds(201, 'The pushed versions.', record({ workflows: listOf(named('Workflow')) })),
      },
    },
    async ({ body }, reply) => reply.code(201).send({ workflows: await workflows.push(...sourcesOf(body)) }),
  );
};
