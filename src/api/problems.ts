import { STATUS_CODES } from 'node:http';
import type { FastifyError, FastifyReply, FastifyRequest } from 'fastify';
import { InvalidWorkflow } from '../client/stepwell.ts';
import { Refusal, type RefusalCode } from '../plan/refusal.ts';

/** A request turned down for a reason that exists only over HTTP. */
export class HttpRefusal extends Error {
  constructor(
    readonly statusCode: number,
    message: string,
  ) {
    super(message);
  }
}

const statuses: Record<RefusalCode, number> = {
  unauthorized: 401,
  not_found: 404,
  invalid_workflow: 422,
  invalid_input: 422,
  invalid_answer: 422,
  no_model: 422,
  workflow_disabled: 403,
  api_trigger_disabled: 403,
  run_busy: 409,
  already_answered: 409,
  conflict: 409,
  unavailable: 503,
};

/** Answers with an RFC 9457 problem. `code` is a refusal's, or else the status's name. */
export function sendProblem(error: Error, request: FastifyRequest, reply: FastifyReply): void {
  const refusal = error instanceof Refusal ? error : undefined;
  const status = refusal ? statuses[refusal.code] : ((error as FastifyError).statusCode ?? 500);
  const title = STATUS_CODES[status] ?? 'Error';
  if (status >= 500) request.log[refusal ? 'warn' : 'error'](refusal ? {} : { err: error }, error.message);
  if (status === 503) reply.header('retry-after', 2);
  if (status === 401) reply.header('www-authenticate', 'Bearer');
  reply
    .code(status)
    .type('application/problem+json')
    .send({
      type: 'about:blank',
      title,
      status,
      code: refusal?.code ?? title.toLowerCase().replaceAll(' ', '_'),
      detail:
        status === 500 ? `The server failed. Its log has the cause, under ${request.id}.` : detailOf(error, request),
      ...(refusal?.problems.length && { problems: refusal.problems }),
      ...(error instanceof InvalidWorkflow && { diagnostics: error.diagnostics }),
    });
}

function detailOf(error: Error, request: FastifyRequest): string {
  switch ((error as FastifyError).code) {
    case 'FST_ERR_CTP_BODY_TOO_LARGE':
      return `The body is larger than the limit of ${request.routeOptions.bodyLimit} bytes.`;
    case 'FST_ERR_CTP_INVALID_MEDIA_TYPE':
      return `This route does not read ${request.headers['content-type'] ?? 'a body of no type'}. For JSON, send Content-Type: application/json.`;
    default:
      return error.message;
  }
}
