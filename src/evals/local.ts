import type { DeploymentLink } from '../client/deployment-link.ts';
import { listExperiments } from '../store/experiments.ts';
import { nameOf } from '../store/versions.ts';
import type { Evaluations, ExperimentHandle } from './evaluations.ts';
import { compareExperiments } from './experiments/compare.ts';
import { Drivers } from './experiments/drivers.ts';
import { experimentHandle } from './experiments/handle.ts';
import { summaryOf } from './experiments/reading.ts';

/** Evaluations on a deployment's own store and Temporal. `stop` must be called before the link closes. */
export function localEvaluations(link: DeploymentLink): Evaluations & { stop(): Promise<void> } {
  const drivers = new Drivers(link);
  const get = (id: string): ExperimentHandle => experimentHandle(link, drivers, id);
  // Reading datasets and evaluators needs the checker and a ZIP reader, which most clients never use.
  const datasets = async (): Promise<Evaluations['datasets']> => (await import('./suites.ts')).datasetsOf(link);
  const evaluators = async (): Promise<Evaluations['evaluators']> => (await import('./suites.ts')).evaluatorsOf(link);
  return {
    datasets: {
      upload: async (...given) => (await datasets()).upload(...given),
      push: async (...given) => (await datasets()).push(...given),
      get: async (...given) => (await datasets()).get(...given),
      download: async (...given) => (await datasets()).download(...given),
      fromRun: async (...given) => (await datasets()).fromRun(...given),
    },
    evaluators: {
      push: async (...given) => (await evaluators()).push(...given),
      get: async (...given) => (await evaluators()).get(...given),
    },
    experiments: {
      async start(workflow, options = {}): Promise<ExperimentHandle> {
        const { createExperiment } = await import('./experiments/start.ts');
        const id = await createExperiment(link, workflow, options);
        await drivers.begin(id, options);
        return get(id);
      },
      get,
      list: ({ workflow: ref, ...paging } = {}) =>
        link.withStore(async ({ db }) => {
          const workflow = ref && (await nameOf(db, ref));
          const { items, next } = await listExperiments(db, { ...paging, workflow });
          return { items: await Promise.all(items.map((row) => summaryOf(db, row))), next };
        }),
      compare: async (before, after, options) =>
        compareExperiments(await get(before).read(), await get(after).read(), options),
      serve: (onError) => drivers.serve(onError),
    },
    stop: () => drivers.stop(),
  };
}
