import { http } from '../../../plan/builtins/web/index.ts';
import { asText, type Json } from '../../../plan/json.ts';
import type { BuiltinFunction, InputOf } from '../../tool-context.ts';
import { bodyValue, jsonOrText } from '../../tools/http-body.ts';
import { type HttpRequest, sendHttp } from '../../tools/http-client.ts';
import { withTimeLimit } from './time-limit.ts';

export const sendRequest: BuiltinFunction<InputOf<typeof http>> = async (input, context) => {
  const { url, method, timeout, insecureSkipTlsVerify: insecure } = input;
  const body = (input.body ?? null) as Json;

  const headers = Object.entries(input.headers ?? {}).map(([name, value]): [string, string] => [name, String(value)]);
  if (!http.idempotent({ method })) headers.unshift(['idempotency-key', context.idempotencyKey]);
  const request = { url, method, headers, insecure, body: body === null ? undefined : encoded(body) };
  const response = await withTimeLimit({ url, timeout }, context, (limited) => sendHttp(request, limited));
  const { value, charset } = await bodyValue(response, context);
  const { status, statusText } = response;
  return { status, statusText, headers: response.headers, body: value, responseCharset: charset };
};

/** Text that a template built as a JSON map or list is labelled as JSON. */
function encoded(body: Json): HttpRequest['body'] {
  const isJson = typeof body !== 'string' || typeof jsonOrText(body) === 'object';
  return { text: asText(body), type: isJson ? 'application/json' : 'text/plain; charset=utf-8' };
}
