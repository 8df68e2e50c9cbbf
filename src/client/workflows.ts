import type { Compiled } from '../language/index.ts';
import { own } from '../plan/json.ts';
import type { Plan } from '../plan/plan.ts';
import { Refusal } from '../plan/refusal.ts';
import { workflowId } from '../plan/workflow-ref.ts';
import {
  findLatest,
  getLatest,
  listLatest,
  loadSource,
  loadVersion,
  saveVersion,
  type Version,
  versionHistory,
  versionOf,
} from '../store/versions.ts';
import type { DeploymentLink } from './deployment-link.ts';
import { pathsOrSources } from './sources.ts';
import {
  type Checked,
  InvalidWorkflow,
  type Stepwell,
  type WorkflowFile,
  type WorkflowInfo,
  type WorkflowSource,
} from './stepwell.ts';

function infoOf({ plan, version, createdAt }: Version): WorkflowInfo {
  const { name, format, description = null, triggers, access } = plan;
  return {
    id: workflowId(name),
    name,
    target: `workflows.${name}`,
    version,
    format,
    description,
    triggers,
    access,
    createdAt: new Date(createdAt).toISOString(),
  };
}

export function workflowsOf(link: DeploymentLink): Stepwell['workflows'] {
  const pushedPlan = (ref: string): Promise<Plan | undefined> =>
    link.withStore(async ({ db }) => (await findLatest(db, ref))?.plan);

  /** The given files' plans first, then those of the workflows that they call from their folders. */
  async function check(files: WorkflowFile[]): Promise<Compiled> {
    const { compileFiles, compileSources, deploymentOf } = await import('../language/index.ts');
    const options = { deployment: deploymentOf(link.config), pushed: pushedPlan };
    const { paths, sources } = pathsOrSources(files);
    return paths.length ? compileFiles(paths, options) : compileSources(sources, { ...options, readAsset });
  }

  async function compile(
    files: WorkflowFile[],
  ): Promise<{ plans: Plan[]; save(push: boolean): Promise<WorkflowInfo[]> }> {
    const { diagnostics, workflows } = await check(files);
    if (diagnostics.some(({ severity }) => severity === 'error')) throw new InvalidWorkflow(diagnostics);
    const save = (push: boolean): Promise<WorkflowInfo[]> =>
      link.withStore((store) =>
        store.write(async (tx) => {
          const saved: WorkflowInfo[] = [];
          for (const { plan, source } of workflows) {
            const warnings = diagnostics.filter(({ file }) => file === source.file);
            saved.push({ ...infoOf(await saveVersion(tx, plan, source.text, push)), warnings });
          }
          return saved;
        }),
      );
    return { plans: workflows.map(({ plan }) => plan), save };
  }

  return {
    async push(...files): Promise<WorkflowInfo[]> {
      const { plans, save } = await compile(files);
      const before = await Promise.all(plans.map(({ name }) => pushedPlan(name)));
      for (const [i, plan] of plans.entries()) await refuseOldRelease(plan, before[i]);
      const isScheduled = (plan?: Plan): boolean => plan?.triggers.some(({ kind }) => kind === 'Schedule') ?? false;
      // Schedules come first: if Temporal is down nothing has changed, and pushing again puts it all right.
      for (const [i, plan] of plans.entries()) {
        if (!isScheduled(plan) && !isScheduled(before[i])) continue;
        const { syncSchedules } = await import('../temporal/schedules.ts');
        await link.withTemporal((executions) => syncSchedules(executions, plan, before[i]));
      }
      return save(true);
    },

    async check(...files): Promise<Checked> {
      const { diagnostics, workflows } = await check(files);
      return { diagnostics, plans: workflows.map(({ plan }) => plan) };
    },

    async stage(...files): Promise<WorkflowInfo> {
      const [staged, ...callees] = (await (await compile(files)).save(false)) as [WorkflowInfo, ...WorkflowInfo[]];
      return { ...staged, callees: Object.fromEntries(callees.map(({ name, version }) => [name, version])) };
    },

    list: () => link.withStore(async ({ db }) => (await listLatest(db)).map(infoOf)),

    get: (ref, version) =>
      link.withStore(async ({ db }) => {
        const found = await (version === undefined ? getLatest(db, ref) : loadVersion(db, version));
        const info = infoOf(found);
        if (![info.id, info.name, info.target].includes(ref.replace(/^workflows\.(?=wf_)/, ''))) {
          throw new Refusal('not_found', `${ref} has no version ${version}.`);
        }
        return {
          ...info,
          plan: found.plan,
          source: await loadSource(db, found.version),
          versions: await versionHistory(db, info.name),
        };
      }),
  };
}

/** A source given as text reaches only the files that came with it, never the disk. */
function readAsset({ assets = {} }: WorkflowSource, path: string): Buffer | undefined {
  const bytes = own(assets, path);
  return bytes && Buffer.from(bytes);
}

async function refuseOldRelease(plan: Plan, before: Plan | undefined): Promise<void> {
  if (!plan.release || !before?.release || versionOf(plan) === versionOf(before)) return;
  const { default: gt } = await import('semver/functions/gt.js');
  if (gt(plan.release, before.release)) return;
  throw new Refusal(
    'conflict',
    `${plan.name} has changed, so its version must rise: ${before.release} has been pushed, and this is ${plan.release}.`,
  );
}
