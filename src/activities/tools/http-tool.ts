import { FailureError } from '../../plan/failure.ts';
import { asText, isObject, type Json, type JsonObject, own } from '../../plan/json.ts';
import type { Locator } from '../../plan/operation.ts';
import type { ToolContext } from '../tool-context.ts';
import { bodyValue } from './http-body.ts';
import { sendHttp } from './http-client.ts';
import { readSecret } from './secrets.ts';

const placeholder = /\{([^{}]+)\}/g;

export async function runHttpTool(
  { url: template, method, headers }: Extract<Locator, { kind: 'http' }>,
  input: Json,
  context: ToolContext,
): Promise<Json> {
  const [, origin = '', path = '', query = ''] = /^(\w+:\/\/[^/?#]*)([^?#]*)([^#]*)/.exec(template) ?? [];
  const fields = isObject(input) ? input : {};
  const url = fill(origin, fields) + fillPath(path, fields) + fill(query, fields);
  const taken = new Set([...template.matchAll(placeholder)].map(([, name]) => name));
  const rest = isObject(input) ? Object.fromEntries(Object.entries(input).filter(([name]) => !taken.has(name))) : input;
  const inQuery = method === 'GET' || method === 'HEAD';
  const response = await sendHttp(
    {
      url: inQuery ? withQuery(url, rest) : url,
      method,
      literal: !origin.includes('{'),
      accept: 'application/json, */*;q=0.8',
      body: inQuery ? undefined : { text: JSON.stringify(rest), type: 'application/json' },
      headers: [
        ['idempotency-key', context.idempotencyKey],
        ...headers.map(([name, value]): [string, string] => [
          name,
          typeof value === 'string' ? value : value.prefix + readSecret(context.config, value.secret).trim(),
        ]),
      ],
    },
    context,
  );
  return (await bodyValue(response, context)).value;
}

function fill(part: string, fields: JsonObject): string {
  return part.replace(placeholder, (_, name: string) => {
    const value = own(fields, name) ?? null;
    if (value === null) throw invalid(`The URL needs the input field ${name}.`);
    if (typeof value === 'object')
      throw invalid(`The input field ${name} goes into the URL, so it cannot be a list or a map.`);
    return encode(String(value));
  });
}

/** Servers read `%2E%2E` as `..`, so no encoding keeps such a segment from naming another path. */
function fillPath(path: string, fields: JsonObject): string {
  const segments = path.split('/').map((segment) => {
    const filled = fill(segment, fields);
    if (filled === segment || !/^\.{0,2}$/.test(filled)) return filled;
    throw invalid(`${segment} in the URL cannot be "${filled}", which would name another path.`);
  });
  return segments.join('/');
}

function withQuery(url: string, input: Json): string {
  const pairs = Object.entries(isObject(input) ? input : { input }).flatMap(([name, value]) =>
    [value]
      .flat()
      .filter((item) => item !== null)
      .map((item) => `${encode(name)}=${encode(asText(item))}`),
  );
  return pairs.length === 0 ? url : `${url}${url.includes('?') ? '&' : '?'}${pairs.join('&')}`;
}

/** The trip through bytes mends half a surrogate pair, on which `encodeURIComponent` throws. */
function encode(text: string): string {
  return encodeURIComponent(Buffer.from(text).toString());
}

function invalid(message: string): FailureError {
  return new FailureError('invalid_input', message, { delivery: 'unsent' });
}
