import type { Routes } from '../app.ts';
import { HttpRefusal } from '../problems.ts';
import { exactly, text } from '../schemas/parts.ts';
import { turnFields, turnOf } from '../turns.ts';
import { workflowParams } from './workflows.ts';

/** The console's form is a pipeline's `manual` trigger, so it needs no `api` entry in `triggerMethods`. */
export const manualRunRoutes: Routes = (app, api) => {
  const { runs, workflows } = api.stepwell;
  const body = exactly({ input: turnFields.input, trigger: turnFields.trigger, version: text });
  app.post(
    '/v1/workflows/:ref/manual-runs',
    { schema: { hide: true, params: workflowParams, body } },
    async (request, reply) => {
      // A browser always names the page, and no page but the console gets this far.
      if (request.headers.origin === undefined) {
        throw new HttpRefusal(403, "This route is the console's. Programs start runs at /v1/workflows/:ref/runs.");
      }
      const workflow = await workflows.get(request.params.ref, request.body.version);
      const run = await runs.start(workflow, turnOf(api, request, request.body));
      return reply.code(201).send(await run.read());
    },
  );
};
