import type { Problem } from '../../src/plan/schema.ts';

const keyName = 'stepwell.key';

/** Fires `refused` when the server asks for another key, and `changed` after each change that the console makes. */
export const apiEvents = new EventTarget();

/** The key lasts as long as the tab, and travels only in a header. */
export const apiKey = {
  get: (): string | null => sessionStorage.getItem(keyName),
  set: (key: string): void => sessionStorage.setItem(keyName, key),
  forget: (): void => sessionStorage.removeItem(keyName),
};

export class ApiError extends Error {
  constructor(
    /** 0 if no answer came. */
    readonly status: number,
    message: string,
    readonly problems: Problem[] = [],
  ) {
    super(message);
  }
}

/** A path whose values each stay one segment or one query value. */
export function path(parts: TemplateStringsArray, ...values: (string | number)[]): string {
  return String.raw(parts, ...values.map(encodeURIComponent));
}

/** Adds the values that are not empty. */
export function withQuery(base: string, values: Record<string, string | null | undefined>): string {
  const query = new URLSearchParams(Object.entries(values).flatMap(([key, value]) => (value ? [[key, value]] : [])));
  return query.size ? `${base}${base.includes('?') ? '&' : '?'}${query}` : base;
}

/** Throws an `ApiError` for anything but success. */
export async function request(route: string, init: RequestInit = {}): Promise<Response> {
  const headers = new Headers(init.headers);
  const key = apiKey.get();
  if (key) headers.set('authorization', `Bearer ${key}`);
  const response = await fetch(`/v1${route}`, { ...init, headers }).catch((error: unknown) => {
    throw init.signal?.aborted ? error : new ApiError(0, 'The server cannot be reached. Is stepwell serve running?');
  });
  if (response.ok) return response;
  if (response.status === 401) apiEvents.dispatchEvent(new Event('refused'));
  const problem: { detail?: string; problems?: Problem[] } = await response.json().catch(() => ({}));
  throw new ApiError(response.status, problem.detail ?? `The server answered ${response.status}.`, problem.problems);
}

export async function get<T>(route: string, signal?: AbortSignal): Promise<T> {
  return (await request(route, { signal })).json();
}

export async function post<T>(route: string, body: object = {}, signal?: AbortSignal): Promise<T> {
  const json = { body: JSON.stringify(body), headers: { 'content-type': 'application/json' } };
  return (await request(route, { method: 'POST', signal, ...(body instanceof FormData ? { body } : json) })).json();
}
