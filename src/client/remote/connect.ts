import type { Attachment, DeploymentInfo, Health, Stepwell, WirePayload } from '../stepwell.ts';
import type { Http } from './http.ts';
import { formOf, remoteRuns } from './runs.ts';
import { remoteWorkflows } from './workflows.ts';

/** The client, over the HTTP API of a `stepwell serve`. */
export function remoteClient(http: Http): Stepwell {
  const status = (): Promise<Health & { worker: boolean }> => http.json('GET', '/v1/status');
  const deployment = (): Promise<DeploymentInfo> => http.json('GET', '/v1/deployment');
  return {
    workflows: remoteWorkflows(http),
    runs: remoteRuns(http),
    waits: { list: (query) => http.json('GET', '/v1/waits', { query }) },
    files: { upload: (file) => http.json('POST', '/v1/files', { body: formOf({ file }) }) },
    async attach(): Promise<Attachment> {
      const { embedded, uiUrl } = (await deployment()).temporal;
      return { embedded, uiUrl: uiUrl ?? undefined, ended: http.ended, hasWorker: async () => (await status()).worker };
    },
    deployment,
    health: () => status().then(({ database, temporal }) => ({ database, temporal })),
    decode: async (payloads) =>
      (await http.json<{ payloads: WirePayload[] }>('POST', '/decode', { body: { payloads } })).payloads,
    close: async () => http.close(),
  };
}
