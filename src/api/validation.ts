import type { FastifyRequest } from 'fastify';
import { messageOf } from '../plan/failure.ts';
import { isObject, type Json, type JsonObject, own } from '../plan/json.ts';
import { Refusal } from '../plan/refusal.ts';
import { conform, describeProblems } from '../plan/schema.ts';
import type { App } from './app.ts';
import { HttpRefusal } from './problems.ts';

const partNames: Record<string, string> = { querystring: 'query', params: 'path' };

/** Checks requests as triggers check inputs: no value changes its type, and no unknown field is dropped in silence. */
export function validateStrictly(app: App): void {
  app.removeAllContentTypeParsers();
  app.addContentTypeParser('application/json', { parseAs: 'buffer' }, async (_: FastifyRequest, body: Buffer) =>
    body.length ? parseJson('The body', textOf(body)) : {},
  );
  app.addHook('preValidation', async (request) => {
    if (request.body === undefined && request.method !== 'GET') request.body = {};
  });
  app.setValidatorCompiler<JsonObject>(({ schema, httpPart = 'body' }) => (given: Json) => {
    const what = `The request's ${partNames[httpPart] ?? httpPart}`;
    try {
      return { value: conformed(what, schema, httpPart === 'querystring' ? typedQuery(given, schema) : given) };
    } catch (error) {
      return { error: error as Refusal };
    }
  });
  // Response schemas describe. They never filter, so a user's value comes back exactly as it is.
  app.setSerializerCompiler(() => (value) => JSON.stringify(value));
}

export function conformed(what: string, schema: object, given: Json): Json {
  const { value, problems } = conform(schema, given);
  if (problems.length)
    throw new Refusal('invalid_input', `${what} is not valid: ${describeProblems(problems)}.`, problems);
  return value;
}

/** Tools label YAML in many ways, so routes that take it read any body as text. */
export function readBodiesAsText(app: App): void {
  app.removeAllContentTypeParsers();
  app.addContentTypeParser('*', { parseAs: 'buffer' }, async (_: FastifyRequest, body: Buffer) => textOf(body));
}

function textOf(body: Buffer): string {
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(body);
  } catch {
    throw new HttpRefusal(400, 'The body is not UTF-8 text.');
  }
}

export function parseJson(what: string, text: string): Json {
  try {
    return JSON.parse(text) as Json;
  } catch (error) {
    throw new HttpRefusal(400, `${what} is not JSON: ${messageOf(error)}.`);
  }
}

/** A query has only text, so there `true` and `20` stand for a boolean and a number where one is declared. */
function typedQuery(query: Json, { properties }: JsonObject): Json {
  const typed = Object.entries(query ?? {}).map(([name, text]) => {
    const declared = isObject(properties) ? own(properties, name) : undefined;
    const isLiteral = typeof text === 'string' && /^(true|false|0|-?[1-9]\d{0,14})$/.test(text);
    return [name, isLiteral && isObject(declared) && declared.type !== 'string' ? JSON.parse(text) : text];
  });
  return Object.fromEntries(typed);
}
