import { Refusal } from '../../plan/refusal.ts';
import type { Routes } from '../app.ts';
import { anyObject, flag, listOf, mapOf, orNull, record, responds, text } from '../schemas/parts.ts';

const tags = ['deployment'];
const health = { database: flag, temporal: flag };

const deployment = record({
  version: text,
  temporal: record({ embedded: flag, namespace: text, taskQueue: text, uiUrl: orNull(text) }),
  settings: record({
    ceilings: anyObject,
    models: mapOf(listOf(text)),
    prices: anyObject,
    variables: mapOf(text),
    secrets: { ...listOf(text), description: 'Their names only.' },
    providers: listOf(text),
    mcpServers: listOf(text),
  }),
});

export const deploymentRoutes: Routes = (app, { stepwell, version }) => {
  app.get(
    '/v1/deployment',
    {
      schema: {
        operationId: 'getDeployment',
        summary: 'Read where runs execute, and what workflows are checked against',
        tags,
        response: responds(200, 'The deployment.', deployment),
      },
    },
    async () => ({ version, ...(await stepwell.deployment()) }),
  );

  app.get(
    '/v1/status',
    {
      schema: {
        operationId: 'getStatus',
        summary: 'Ask whether the database, Temporal and any worker are there',
        tags,
        response: responds(
          200,
          'Temporal counts a worker for some minutes after its last poll.',
          record({ ...health, worker: flag }),
        ),
      },
    },
    async () => {
      const found = await stepwell.health();
      return { ...found, worker: found.temporal && (await (await stepwell.attach()).hasWorker()) };
    },
  );

  app.get(
    '/healthz',
    {
      config: { keyless: true },
      schema: {
        operationId: 'getHealth',
        summary: 'Ask whether the server can take requests',
        tags,
        security: [],
        response: responds(200, 'It can.', record({ status: text })),
      },
    },
    async () => {
      const { database, temporal } = await stepwell.health();
      // Anyone may ask, so the answer names no address.
      if (!database || !temporal)
        throw new Refusal('unavailable', `${database ? 'Temporal' : 'The database'} is not available.`);
      return { status: 'ok' };
    },
  );

  app.get('/openapi.json', { schema: { hide: true } }, async () => app.swagger());
};
