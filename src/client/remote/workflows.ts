import { readFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import type { Compiled, CompileOptions, Source } from '../../language/index.ts';
import { Refusal } from '../../plan/refusal.ts';
import { gatherPages } from '../pages.ts';
import { pathsOrSources } from '../sources.ts';
import {
  type Checked,
  type DeploymentInfo,
  InvalidWorkflow,
  type Stepwell,
  type WorkflowDetails,
  type WorkflowFile,
  type WorkflowInfo,
  type WorkflowSource,
} from '../stepwell.ts';
import { type Http, path } from './http.ts';

type Terms = Pick<CompileOptions, 'deployment' | 'pushed'>;

export function remoteWorkflows(http: Http): Stepwell['workflows'] {
  const get = (ref: string, version?: string): Promise<WorkflowDetails> =>
    http.json('GET', path`/v1/workflows/${ref}`, { query: { version } });

  /** Files on disk are checked here first, against the server's settings: that finds the callees to send with them. */
  async function checkFiles(paths: string[]): Promise<Compiled & { terms: Terms }> {
    const [{ compileFiles }, { settings }] = await Promise.all([
      import('../../language/index.ts'),
      http.json<DeploymentInfo>('GET', '/v1/deployment'),
    ]);
    const terms: Terms = {
      deployment: settings,
      pushed: (ref) =>
        get(ref).then(
          ({ plan }) => plan,
          (error: unknown) =>
            error instanceof Refusal && error.code === 'not_found' ? undefined : Promise.reject(error),
        ),
    };
    return { ...(await compileFiles(paths, terms)), terms };
  }

  /** The files, the workflows that they call from their folders and their templates, and nothing else on the disk. */
  async function sourcesOf(paths: string[]): Promise<WorkflowSource[]> {
    const { diagnostics, workflows, terms } = await checkFiles(paths);
    if (!workflows.length) throw new InvalidWorkflow(diagnostics);
    const { compileSources } = await import('../../language/index.ts');
    const sources = workflows.map(({ source }) => ({ ...source, assets: {} }));
    const readAsset = (source: Source & { assets?: object }, asset: string): Buffer => {
      const bytes = readFileSync(resolve(dirname(source.file), asset));
      source.assets = { ...source.assets, [asset]: bytes };
      return bytes;
    };
    await compileSources(sources, { ...terms, readAsset });
    return sources;
  }

  async function send<T>(action: string, files: WorkflowFile[]): Promise<T> {
    const { paths, sources } = pathsOrSources(files);
    const body = { sources: (paths.length ? await sourcesOf(paths) : sources).map(encodeSource) };
    return http.json('POST', `/v1/sources/${action}`, { body });
  }

  return {
    push: async (...files) => (await send<{ workflows: WorkflowInfo[] }>('push', files)).workflows,
    stage: (...files) => send('stage', files),

    async check(...files): Promise<Checked> {
      const { paths } = pathsOrSources(files);
      if (!paths.length) return send('check', files);
      const { diagnostics, workflows } = await checkFiles(paths);
      return { diagnostics, plans: workflows.map(({ plan }) => plan) };
    },

    list: async () => (await gatherPages<WorkflowInfo>((query) => http.json('GET', '/v1/workflows', { query }))).items,
    get,
  };
}

function encodeSource({ file, text, assets = {} }: WorkflowSource): object {
  const encoded = Object.entries(assets).map(([name, bytes]) => [name, Buffer.from(bytes).toString('base64')]);
  return { file, text, assets: Object.fromEntries(encoded) };
}
