import { unescape as percentDecode } from 'node:querystring';
import type { Config } from '../../config/config.ts';
import { FailureError, isRetryableStatus } from '../../plan/failure.ts';
import type { ToolContext } from '../tool-context.ts';
import { pool } from './connections.ts';
import { decodeBody, isHtml, mediaTypeOf } from './http-body.ts';
import { exchange, type HttpResponse } from './http-exchange.ts';
import { isTrusted } from './network-rule.ts';
import { retryAfter } from './retry-after.ts';
import { excerpt, redact } from './secrets.ts';
import { shownUrl } from './shown-url.ts';

export interface HttpRequest {
  url: string;
  method: string;
  /** Sent to the first origin alone. Of two with the same name, the later wins. */
  headers?: [string, string][];
  accept?: string;
  body?: { text: string; type: string };
  /** The author wrote the URL's origin, so it need not be public. */
  literal?: boolean;
  /** Accepts any certificate from the first origin. */
  insecure?: boolean;
}

const mostRedirects = 10;
const redirectStatuses = new Set([301, 302, 303, 307, 308]);

/** Sends a request under the network rule and follows its redirects. Any final status outside 200 to 299 fails. */
export async function sendHttp(request: HttpRequest, context: ToolContext): Promise<HttpResponse> {
  const { config, signal } = context;
  const first = webUrl(request.url, config);
  const trust = request.literal
    ? { ...context.trust, origins: [...context.trust.origins, first.origin] }
    : context.trust;
  let { method, body } = request;
  let url = first;
  let authored = [...basicAuthorization(first), ...(request.headers ?? [])];

  for (let redirects = 0; ; redirects++) {
    const label = `${method} ${shownUrl(url, config)}`;
    const response = await exchange({
      url,
      method,
      headers: {
        'user-agent': 'Mozilla/5.0 (compatible; Stepwell)',
        accept: request.accept ?? '*/*',
        'accept-encoding': 'gzip, br',
        ...(body && { 'content-type': body.type }),
        ...Object.fromEntries(authored.map(([name, value]) => [name.toLowerCase(), value])),
      },
      body: body?.text,
      label,
      dispatcher: pool({ trusted: isTrusted(url, trust), insecure: request.insecure && url.origin === first.origin }),
      maxBytes: config.ceilings.ValueSize,
      signal,
    }).catch((error: FailureError) => {
      throw redirects > 0 ? afterRedirect(error) : error;
    });

    const { status, headers } = response;
    if (status < 300) return response;
    if (!redirectStatuses.has(status) || !headers.location) throw statusFailure(response, label, config);

    const refuse = (why: string): FailureError => new FailureError('bad_redirect', `${label} was redirected ${why}.`);
    if (redirects === mostRedirects) throw refuse(`more than ${mostRedirects} times`);
    // Header bytes arrive as Latin-1, and servers write addresses in UTF-8.
    const next = URL.parse(Buffer.from(headers.location, 'latin1').toString(), url.href);
    if (!next || !isWeb(next)) throw refuse('to an address that is not http or https');
    if (status === 303 ? method !== 'HEAD' : status < 303 && method === 'POST') [method, body] = ['GET', undefined];
    if (next.origin !== url.origin) {
      if (body && redact(config, body.text) !== body.text)
        throw refuse('to another origin, and its body holds a secret');
      authored = [];
    }
    url = next;
  }
}

function isWeb(url: URL): boolean {
  return url.protocol === 'http:' || url.protocol === 'https:';
}

function webUrl(text: string, config: Config): URL {
  const url = URL.parse(text);
  if (url && isWeb(url)) return url;
  const message = `"${excerpt(config, text, 200)}" is not a URL that starts with http:// or https://.`;
  throw new FailureError('invalid_input', message, { delivery: 'unsent' });
}

function basicAuthorization({ username, password }: URL): [string, string][] {
  if (!username && !password) return [];
  return [['authorization', `Basic ${Buffer.from(percentDecode(`${username}:${password}`)).toString('base64')}`]];
}

/** The first server got the request and may have acted on it, so the call as a whole is never unsent. */
function afterRedirect({ failure }: FailureError): FailureError {
  const delivery = failure.delivery === 'unknown' ? 'unknown' : undefined;
  return new FailureError(failure.code, `After a redirect: ${failure.message}`, { ...failure, delivery });
}

function statusFailure(response: HttpResponse, label: string, config: Config): FailureError {
  const { status, statusText, headers } = response;
  // An error page is markup for a browser; an API's error body names the cause.
  const detail = isHtml(mediaTypeOf(response)) ? '' : excerpt(config, decodeBody(response).text);
  const message = `${label} answered ${`${status} ${statusText}`.trim()}${detail ? `: ${detail}` : '.'}`;
  return new FailureError('http_error', message, {
    status,
    retryable: isRetryableStatus(status),
    ...retryAfter(headers),
  });
}
