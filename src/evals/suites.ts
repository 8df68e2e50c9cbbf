import type { DeploymentLink } from '../client/deployment-link.ts';
import { Refusal } from '../plan/refusal.ts';
import { loadListing, saveDataset } from '../store/datasets.ts';
import { changeSuite, loadSuite, type Suite } from '../store/suites.ts';
import { getLatest } from '../store/versions.ts';
import { exampleFromRun } from './datasets/from-run.ts';
import { exampleOf, importDataset, StoredDataset } from './datasets/stored.ts';
import { packDataset } from './datasets/zip.ts';
import type { DatasetInfo, Evaluations, EvaluatorsInfo } from './evaluations.ts';
import { readEvaluators } from './evaluators/file.ts';
import { evaluatorsSource } from './evaluators/source.ts';

function pushedName(link: DeploymentLink, ref: string): Promise<string> {
  return link.withStore(async ({ db }) => (await getLatest(db, ref)).plan.name);
}

async function pushed(link: DeploymentLink, ref: string, part: keyof Suite): Promise<string> {
  const name = await pushedName(link, ref);
  const value = (await link.withStore(({ db }) => loadSuite(db, name)))[part];
  if (value === null)
    throw new Refusal('not_found', `${name} has no ${part}. "stepwell push" uploads what lies beside its file.`);
  return value;
}

export function datasetsOf(link: DeploymentLink): Evaluations['datasets'] {
  const open = async (ref: string): Promise<StoredDataset> =>
    StoredDataset.open(link, await pushed(link, ref, 'dataset'));
  return {
    upload: async (source) => (await StoredDataset.upload(link, source)).describe(),

    async push(ref, source, { append = false } = {}): Promise<DatasetInfo> {
      const name = await pushedName(link, ref);
      const listing = await importDataset(link, source);
      const names = new Set(Array.from(listing.keys(), exampleOf));
      const { dataset } = await link.withStore((store) =>
        store.write((tx) =>
          changeSuite(tx, name, async (suite) => {
            const earlier = append && suite.dataset ? [...(await loadListing(tx, suite.dataset))] : [];
            const kept = earlier.filter(([path]) => !names.has(exampleOf(path)));
            return { ...suite, dataset: await saveDataset(tx, new Map([...kept, ...listing])) };
          }),
        ),
      );
      return (await StoredDataset.open(link, dataset ?? '')).describe();
    },

    get: async (ref) => (await open(ref)).describe(),

    async download(ref): Promise<Uint8Array> {
      const dataset = await open(ref);
      const files: [string, Buffer][] = [];
      for (const [path, hash] of dataset.listing) files.push([path, await dataset.content(hash)]);
      return packDataset(files);
    },

    fromRun: async (runId, name) => packDataset(await exampleFromRun(link, runId, name)),
  };
}

export function evaluatorsOf(link: DeploymentLink): Evaluations['evaluators'] {
  const infoOf = (file: string, text: string): EvaluatorsInfo => {
    const { passThreshold, evaluators } = readEvaluators({ file, text });
    return { source: text, passThreshold, evaluators: evaluators.map(({ config, ...shown }) => shown) };
  };
  return {
    async push(ref, given): Promise<EvaluatorsInfo> {
      const { file, text } = evaluatorsSource(given);
      const info = infoOf(file, text);
      const name = await pushedName(link, ref);
      await link.withStore((store) =>
        store.write((tx) => changeSuite(tx, name, async (suite) => ({ ...suite, evaluators: text }))),
      );
      return info;
    },
    get: async (ref) => infoOf('evaluators.yaml', await pushed(link, ref, 'evaluators')),
  };
}
