import type { FileInfo } from '../../plan/file.ts';
import { Refusal } from '../../plan/refusal.ts';
import type { Run } from '../../plan/run.ts';
import type { Answer } from '../../plan/wait.ts';
import { isAtRest } from '../run-state.ts';
import type { RunHandle, Stepwell, TurnRequest, Upload } from '../stepwell.ts';
import { Patience, remoteEvents } from './events.ts';
import { type Http, path } from './http.ts';

/** Short enough for a proxy to keep the request open. */
const waitSeconds = 25;

export function formOf(files: Record<string, Upload | Upload[]>): FormData {
  const form = new FormData();
  for (const [field, uploads] of Object.entries(files)) {
    for (const { filename, mimeType, bytes } of [uploads].flat())
      form.append(field, new Blob([Buffer.from(bytes)], { type: mimeType }), filename);
  }
  return form;
}

export function bodyOf({ files = {}, allowHosts, ...body }: TurnRequest): object {
  if (allowHosts?.length) {
    throw new Refusal('invalid_input', "A remote caller cannot allow a host. Add it to the server's AllowHosts.");
  }
  if (!Object.keys(files).length) return body;
  const form = formOf(files);
  form.append('_json', JSON.stringify(body));
  return form;
}

type Pin = { name: string; version?: string; callees?: Record<string, string> };

/** Of a workflow, only what the server needs to find it again. */
export function pinOf(workflow: string | Pin): Pin {
  if (typeof workflow === 'string') return { name: workflow };
  const { name, version, callees } = workflow;
  return { name, version, callees };
}

export function remoteRuns(http: Http): Stepwell['runs'] {
  return {
    // The server marks every start as one through its API, whatever the caller says.
    async start(workflow, { idempotencyKey, viaApi, ...options } = {}): Promise<RunHandle> {
      const { name, ...pinned } = pinOf(workflow);
      const body = bodyOf({ ...options, ...pinned });
      const headers = idempotencyKey === undefined ? undefined : { 'idempotency-key': headerOf(idempotencyKey) };
      return remoteRun(http, (await http.json<Run>('POST', path`/v1/workflows/${name}/runs`, { body, headers })).id);
    },
    get: (id) => remoteRun(http, id),
    list: (query) => http.json('GET', '/v1/runs', { query }),
  };
}

/** A header holds bytes. */
function headerOf(key: string): string {
  return Buffer.from(key).toString('latin1');
}

function remoteRun(http: Http, id: string): RunHandle {
  const at = path`/v1/runs/${id}`;
  const post = async (to: string, body?: object): Promise<void> => void (await http.json('POST', at + to, { body }));
  const resolve = (answer: Answer, wait: string | undefined): Promise<void> =>
    post(wait === undefined ? '/answer' : path`/waits/${wait}`, answer);

  return {
    id,
    read: () => http.json('GET', at),

    async result({ signal } = {}): Promise<Run> {
      const patience = new Patience();
      for (let query = {}; ; query = { wait: true, timeout: waitSeconds }) {
        try {
          const run = await http.json<Run>('GET', at, { query, signal });
          if (isAtRest(run.status)) return run;
          patience.answered();
        } catch (error) {
          http.ended.throwIfAborted();
          await patience.after(error);
        }
      }
    },

    events: (options = {}) => remoteEvents(http, id, options),
    answer: (value, wait) => resolve({ value }, wait),
    decline: (wait) => resolve({ decline: true }, wait),
    send: async (request = {}) => post('/turns', bodyOf(request)),
    update: async (request) => void (await http.json('PATCH', at, { body: bodyOf(request) })),
    start: () => post('/start'),
    cancel: () => post('/cancel'),
    rerun: async (options = {}) =>
      remoteRun(http, (await http.json<Run>('POST', `${at}/rerun`, { body: bodyOf(options) })).id),
    delete: () => http.json('DELETE', at),

    file: (name) =>
      http.read('GET', at + path`/files/${name}`, {}, async (response) => ({
        ...(JSON.parse(decodeURIComponent(response.headers.get('stepwell-file') ?? '')) as FileInfo),
        bytes: Buffer.from(await response.arrayBuffer()),
      })),
  };
}
