import { remoteClient } from '../client/remote/connect.ts';
import { Patience } from '../client/remote/events.ts';
import { Http, path } from '../client/remote/http.ts';
import { bodyOf, pinOf } from '../client/remote/runs.ts';
import { Refusal } from '../plan/refusal.ts';
import type { Client } from './connect.ts';
import type {
  DatasetInfo,
  DatasetSource,
  Evaluations,
  EvaluatorsInfo,
  Experiment,
  ExperimentHandle,
  ExperimentProgress,
} from './evaluations.ts';
import { evaluatorsSource } from './evaluators/source.ts';
import { awaitResult } from './experiments/result.ts';

/** The client, over the HTTP API of a `stepwell serve`. That server drives the experiments. */
export function connectRemote(url: string, apiKey: string | undefined): Client {
  const http = new Http(url, apiKey);
  return { ...remoteClient(http), ...remoteEvaluations(http) };
}

async function zipOf(source: DatasetSource): Promise<Blob> {
  const [{ readDataset }, { packDataset, checkZipSize }] = await Promise.all([
    import('./datasets/source.ts'),
    import('./datasets/zip.ts'),
  ]);
  const bytes = typeof source === 'string' ? packDataset(readDataset(source)) : source;
  checkZipSize('The dataset', bytes.length);
  return new Blob([Buffer.from(bytes)], { type: 'application/zip' });
}

function remoteEvaluations(http: Http): Evaluations {
  const download = (from: string, query?: object): Promise<Uint8Array> =>
    http.read('GET', from, { query }, async (response) => Buffer.from(await response.arrayBuffer()));
  const upload = async (source: DatasetSource): Promise<DatasetInfo> =>
    http.json('POST', '/v1/datasets', { body: await zipOf(source) });
  return {
    datasets: {
      upload,
      push: async (ref, source, query) =>
        http.json('PUT', path`/v1/workflows/${ref}/dataset`, { body: await zipOf(source), query }),
      get: (ref) => http.json('GET', path`/v1/workflows/${ref}/dataset`),
      download: (ref) => download(path`/v1/workflows/${ref}/dataset.zip`),
      fromRun: (id, name) => download(path`/v1/runs/${id}/example.zip`, { name }),
    },
    evaluators: {
      async push(ref, given): Promise<EvaluatorsInfo> {
        const { file, text } = evaluatorsSource(given);
        const body = new Blob([text], { type: 'application/yaml' });
        return http.json('PUT', path`/v1/workflows/${ref}/evaluators`, { body, query: { file } });
      },
      get: (ref) => http.json('GET', path`/v1/workflows/${ref}/evaluators`),
    },
    experiments: {
      async start(workflow, { dataset, evaluators, served, ...options } = {}): Promise<ExperimentHandle> {
        const { name, ...pinned } = pinOf(workflow);
        const isSource = typeof dataset === 'string' || dataset instanceof Uint8Array;
        const body = {
          ...bodyOf(options),
          ...pinned,
          evaluators: evaluators && evaluatorsSource(evaluators),
          dataset: (isSource ? await upload(dataset) : dataset)?.id,
        };
        const { id } = await http.json<ExperimentProgress>('POST', path`/v1/workflows/${name}/experiments`, { body });
        return remoteExperiment(http, id);
      },
      get: (id) => remoteExperiment(http, id),
      list: (query) => http.json('GET', '/v1/experiments', { query }),
      compare: (before, after, query) => http.json('GET', path`/v1/experiments/${before}/compare/${after}`, { query }),
      serve(): never {
        throw new Refusal('invalid_input', 'A remote client drives no experiments: its server does.');
      },
    },
  };
}

function remoteExperiment(http: Http, id: string): ExperimentHandle {
  const at = path`/v1/experiments/${id}`;
  const handle: ExperimentHandle = {
    id,
    progress: () => http.json('GET', `${at}/progress`),
    read: () => http.json('GET', at),
    async result(options = {}): Promise<Experiment> {
      const patience = new Patience();
      const onProgress = (progress: ExperimentProgress): void => {
        patience.answered();
        options.onProgress?.(progress);
      };
      for (;;) {
        try {
          return await awaitResult(handle, { ...options, onProgress });
        } catch (error) {
          http.ended.throwIfAborted();
          await patience.after(error);
        }
      }
    },
    resume: async ({ concurrency } = {}) => void (await http.json('POST', `${at}/resume`, { body: { concurrency } })),
    cancel: async () => void (await http.json('POST', `${at}/cancel`)),
    delete: () => http.json('DELETE', at),
  };
  return handle;
}
