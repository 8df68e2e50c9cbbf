import type { FastifyReply, FastifyRequest } from 'fastify';
import { datasetLimits } from '../../evals/datasets/layout.ts';
import type { Routes } from '../app.ts';
import { HttpRefusal } from '../problems.ts';
import { binary, exactly, flag, named, responds, text } from '../schemas/parts.ts';
import { runParams } from '../turns.ts';
import { workflowParams } from './workflows.ts';

const tags = ['evaluations'];
const theDataset = (status: number): ReturnType<typeof responds> => responds(status, 'The dataset.', named('Dataset'));
const theZip = {
  ...responds(200, ''),
  200: { description: 'A dataset.', content: { 'application/zip': { schema: binary } } },
};

/** A ZIP is read as bytes, and its schema in the OpenAPI document only describes it. */
const zips = new WeakMap<FastifyRequest, Buffer>();
const takesZip = {
  bodyLimit: datasetLimits.zipBytes,
  async preValidation(request: FastifyRequest): Promise<void> {
    if (!zips.has(request))
      throw new HttpRefusal(400, 'Send the dataset as the body, with Content-Type: application/zip.');
  },
};
const zipBody = { tags, consumes: ['application/zip'], body: text };

function sendZip(reply: FastifyReply, filename: string, bytes: Uint8Array): FastifyReply {
  return reply.type('application/zip').header('content-disposition', `attachment; filename="${filename}"`).send(bytes);
}

export const datasetRoutes: Routes = (app, { stepwell }) => {
  const zipOf = (request: FastifyRequest): Buffer => zips.get(request) as Buffer;
  app.removeAllContentTypeParsers();
  app.addContentTypeParser('*', { parseAs: 'buffer' }, async (request: FastifyRequest, body: Buffer) => {
    zips.set(request, body);
    return '';
  });

  app.post(
    '/v1/datasets',
    {
      ...takesZip,
      schema: {
        ...zipBody,
        operationId: 'uploadDataset',
        summary: 'Keep a dataset for an experiment to name',
        response: theDataset(201),
      },
    },
    async (request, reply) => reply.code(201).send(await stepwell.datasets.upload(zipOf(request))),
  );

  app.put(
    '/v1/workflows/:ref/dataset',
    {
      ...takesZip,
      schema: {
        ...zipBody,
        operationId: 'pushDataset',
        summary: "Replace a workflow's dataset, or add to it",
        params: workflowParams,
        querystring: exactly({ append: { ...flag, description: 'Keeps the examples of other names.' } }),
        response: theDataset(200),
      },
    },
    (request) => stepwell.datasets.push(request.params.ref, zipOf(request), request.query),
  );

  app.get(
    '/v1/workflows/:ref/dataset',
    {
      schema: {
        operationId: 'getDataset',
        summary: "List a workflow's examples",
        tags,
        params: workflowParams,
        response: theDataset(200),
      },
    },
    ({ params }) => stepwell.datasets.get(params.ref),
  );

  app.get(
    '/v1/workflows/:ref/dataset.zip',
    {
      schema: {
        operationId: 'downloadDataset',
        summary: "Download a workflow's dataset",
        tags,
        params: workflowParams,
        response: theZip,
      },
    },
    async ({ params }, reply) => sendZip(reply, 'dataset.zip', await stepwell.datasets.download(params.ref)),
  );

  app.get(
    '/v1/runs/:id/example.zip',
    {
      schema: {
        operationId: 'downloadExample',
        summary: 'Download a finished run as a dataset of one example',
        tags,
        params: runParams,
        querystring: exactly({ name: { ...text, description: "The example's name." } }, ['name']),
        response: theZip,
      },
    },
    async ({ params, query }, reply) =>
      sendZip(reply, 'example.zip', await stepwell.datasets.fromRun(params.id, query.name)),
  );
};
