import type { Diagnostic } from '../../language/index.ts';
import { Refusal, type RefusalCode } from '../../plan/refusal.ts';
import type { Problem } from '../../plan/schema.ts';
import { InvalidWorkflow } from '../stepwell.ts';
import { unavailable } from '../unavailable.ts';

export interface Call {
  /** Values that are undefined are left out. */
  query?: object;
  /** Sent as JSON, unless it is a form or a blob. */
  body?: object;
  headers?: Record<string, string>;
  signal?: AbortSignal;
}

interface ProblemBody {
  code: string;
  title: string;
  detail: string;
  problems?: Problem[];
  diagnostics?: Diagnostic[];
}

type Method = 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';

/** Builds a path in which each value is one segment. */
export function path(parts: TemplateStringsArray, ...values: string[]): string {
  return String.raw(parts, ...values.map((value) => encodeURIComponent(Buffer.from(value).toString())));
}

/** Calls a `stepwell serve`, and turns its problems back into the refusals that caused them. */
export class Http {
  readonly #closing = new AbortController();
  readonly #inFlight = new Set<AbortController>();
  readonly #base: string;
  readonly #authorization: Record<string, string>;

  constructor(url: string, apiKey: string | undefined) {
    const base = URL.parse(url);
    if (!base || !/^https?:$/.test(base.protocol) || base.username || base.password) {
      throw new Refusal('invalid_input', 'The URL must be like http://localhost:4700, with no user name or password.');
    }
    if (apiKey && !/^[!-~]+$/.test(apiKey))
      throw new Refusal('invalid_input', 'The API key may hold only ASCII letters, digits and punctuation.');
    this.#base = base.origin + base.pathname.replace(/\/+$/, '');
    this.#authorization = apiKey ? { authorization: `Bearer ${apiKey}` } : {};
  }

  get ended(): AbortSignal {
    return this.#closing.signal;
  }

  json<T>(method: Method, to: string, call: Call = {}): Promise<T> {
    return this.read(
      method,
      to,
      call,
      async (response) => (response.status === 204 ? undefined : response.json()) as T,
    );
  }

  /** Gives what `take` makes of a successful response. */
  async read<T>(method: Method, to: string, call: Call, take: (response: Response) => Promise<T>): Promise<T> {
    const request = this.#begin(call);
    try {
      return await take(await this.#send(method, to, call, request.signal));
    } catch (error) {
      throw this.#explain(error, request.signal);
    } finally {
      request.end();
    }
  }

  /** Yields what `take` does. The connection closes when the reader stops, the signal aborts or the client closes. */
  async *stream<T>(
    method: Method,
    to: string,
    call: Call,
    take: (response: Response) => AsyncIterable<T>,
  ): AsyncGenerator<T> {
    const request = this.#begin(call);
    try {
      yield* take(await this.#send(method, to, call, request.signal));
    } catch (error) {
      throw this.#explain(error, request.signal);
    } finally {
      request.end();
    }
  }

  close(): void {
    this.#closing.abort(new Refusal('unavailable', 'The client has been closed.'));
    for (const request of this.#inFlight) request.abort(this.ended.reason);
  }

  #begin({ signal }: Call): { signal: AbortSignal; end(): void } {
    this.ended.throwIfAborted();
    signal?.throwIfAborted();
    const request = new AbortController();
    const abort = (): void => request.abort(signal?.reason);
    signal?.addEventListener('abort', abort);
    this.#inFlight.add(request);
    return {
      signal: request.signal,
      end: (): void => {
        signal?.removeEventListener('abort', abort);
        this.#inFlight.delete(request);
      },
    };
  }

  async #send(method: Method, to: string, { query = {}, body, headers }: Call, signal: AbortSignal): Promise<Response> {
    const given = Object.entries(query).filter(([, value]) => value !== undefined);
    const isJson = body !== undefined && !(body instanceof FormData || body instanceof Blob);
    const response = await fetch(`${this.#base}${to}${given.length ? `?${new URLSearchParams(given)}` : ''}`, {
      method,
      headers: { ...this.#authorization, ...(isJson && { 'content-type': 'application/json' }), ...headers },
      body: isJson ? JSON.stringify(body) : body,
      redirect: 'manual',
      signal,
    });
    if (response.ok) return response;
    if (response.status === 401) {
      await response.body?.cancel();
      const why = this.#authorization.authorization ? 'did not accept the API key' : 'needs its API key';
      throw new Refusal('unauthorized', `Stepwell at ${this.#base} ${why}. Check STEPWELL_API_KEY.`);
    }
    if (response.headers.get('content-type')?.startsWith('application/problem+json'))
      throw refusalOf(response.status, (await response.json()) as ProblemBody);
    await response.body?.cancel();
    const moved = response.headers.get('location');
    throw new Error(`it answered ${response.status}${moved ? `, pointing to ${moved}` : ''}`);
  }

  #explain(error: unknown, signal: AbortSignal): unknown {
    return signal.aborted ? signal.reason : unavailable(`Stepwell at ${this.#base}`, error);
  }
}

function refusalOf(status: number, { code, title, detail, problems, diagnostics }: ProblemBody): Refusal {
  if (diagnostics) return new InvalidWorkflow(diagnostics);
  // A problem that HTTP itself caused has only its status's name for a code.
  const isOfHttp = code === title.toLowerCase().replaceAll(' ', '_') && code !== 'not_found' && code !== 'conflict';
  if (isOfHttp) return new Refusal(status < 500 ? 'invalid_input' : 'unavailable', detail);
  return new Refusal(code as RefusalCode, detail, problems);
}
