import { promisify } from 'node:util';
import { brotliDecompress, gunzip, inflate } from 'node:zlib';
import type { Dispatcher } from 'undici';
import { FailureError } from '../../plan/failure.ts';
import { own } from '../../plan/json.ts';
import { BlockedAddress, causes, troubleOf } from './connections.ts';

export interface Exchange {
  url: URL;
  method: string;
  headers: Record<string, string>;
  body: string | undefined;
  /** How messages name the request. */
  label: string;
  dispatcher: Dispatcher;
  maxBytes: number;
  signal: AbortSignal;
}

export interface HttpResponse {
  url: URL;
  status: number;
  statusText: string;
  /** By lower-case name. */
  headers: Record<string, string>;
  bytes: Buffer;
}

const decompressors = {
  gzip: promisify(gunzip),
  'x-gzip': promisify(gunzip),
  deflate: promisify(inflate),
  br: promisify(brotliDecompress),
};

/** One request and its whole response, decompressed. A failure says whether the request left. */
export async function exchange(request: Exchange): Promise<HttpResponse> {
  const response = await transfer(request);
  const decompress = own(decompressors, response.headers['content-encoding']?.toLowerCase() ?? '');
  if (!decompress || response.bytes.length === 0) return response;
  try {
    return { ...response, bytes: await decompress(response.bytes, { maxOutputLength: request.maxBytes }) };
  } catch (error) {
    // The status of a refusal says more than its unreadable body would.
    if (response.status >= 300) return { ...response, bytes: Buffer.alloc(0) };
    if (causes(error)[0]?.code === 'ERR_BUFFER_TOO_LARGE') throw tooLarge(request);
    throw new FailureError('bad_response', `The response to ${request.label} could not be decompressed.`);
  }
}

function transfer(request: Exchange): Promise<HttpResponse> {
  const { url, method, headers, body, dispatcher, maxBytes, signal } = request;
  const response: HttpResponse = { url, status: 0, statusText: '', headers: {}, bytes: Buffer.alloc(0) };
  const chunks: Buffer[] = [];
  let size = 0;
  /** Set just before the first byte is written to a connected socket. */
  let sending: Dispatcher.DispatchController | undefined;

  return new Promise((resolve, reject) => {
    const fail = (error: unknown): void => {
      signal.removeEventListener('abort', abort);
      reject(failureOf(error, sending !== undefined, request));
    };
    const abort = (): void => {
      fail(signal.reason);
      sending?.abort(signal.reason);
    };
    const overflow = (controller: Dispatcher.DispatchController): void => {
      if (response.status >= 300) resolve(response);
      controller.abort(tooLarge(request));
    };
    if (signal.aborted) return abort();
    signal.addEventListener('abort', abort);
    dispatcher.dispatch(
      { origin: url.origin, path: url.pathname + url.search, method, headers, body },
      {
        onRequestStart(controller): void {
          if (signal.aborted) controller.abort(signal.reason);
          else sending = controller;
        },
        onResponseStart(controller, status, received, statusText = ''): void {
          const joined = Object.entries(received).map(([name, value]) => [name, [value].flat().join(', ')]);
          Object.assign(response, { status, statusText, headers: Object.fromEntries(joined) });
          if (method !== 'HEAD' && Number(received['content-length']) > maxBytes) overflow(controller);
        },
        onResponseData(controller, chunk): void {
          size += chunk.length;
          if (size > maxBytes) overflow(controller);
          else chunks.push(chunk);
        },
        onResponseEnd(): void {
          signal.removeEventListener('abort', abort);
          resolve({ ...response, bytes: Buffer.concat(chunks) });
        },
        onResponseError: (_, error) => fail(error),
      },
    );
  });
}

function tooLarge({ label, maxBytes }: Exchange): FailureError {
  const message = `The response to ${label} is larger than the ValueSize ceiling of ${maxBytes} bytes.`;
  return new FailureError('value_too_large', message);
}

function failureOf(error: unknown, sent: boolean, { url, label, signal }: Exchange): FailureError {
  if (error instanceof FailureError) return error;
  const delivery = sent ? 'unknown' : 'unsent';
  if (signal.aborted)
    return new FailureError('timeout', `${label} was not answered in time.`, { delivery, retryable: true });
  if (sent) {
    const message = `${label} got no complete answer: ${troubleOf(error)}.`;
    return new FailureError('connection_lost', message, { delivery, retryable: true });
  }
  if (error instanceof BlockedAddress) {
    const fix = `To allow it, add it to AllowHosts or pass --allow-host ${url.hostname}.`;
    return new FailureError('blocked_host', `${url.hostname} is not a public address. ${fix}`, { delivery });
  }
  const code = causes(error)[0]?.code ?? '';
  if (/^UND_ERR_(INVALID_ARG|NOT_SUPPORTED)/.test(code)) {
    return new FailureError('invalid_input', `${label} cannot be sent: ${troubleOf(error)}.`, { delivery });
  }
  const lasting = /ENOTFOUND|CERT|SSL|TLS|SIGNATURE/.test(code);
  const message = `Could not connect to ${url.host}: ${troubleOf(error)}.`;
  return new FailureError('unreachable', message, { delivery, retryable: !lasting });
}
