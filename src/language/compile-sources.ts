import type { Plan } from '../plan/plan.ts';
import { closest } from '../plan/suggest.ts';
import { bareName, workflowId } from '../plan/workflow-ref.ts';
import { dependenciesFirst } from './cycles.ts';
import type { Deployment } from './deployment.ts';
import { type Diagnostic, startOfFile } from './diagnostics.ts';
import type { CalleeReference, Format } from './format.ts';
import { ParsedSource, type Source } from './source.ts';

export interface CompileOptions {
  deployment: Deployment;
  /** The latest pushed plan of a name or an id. */
  pushed: (ref: string) => Promise<Plan | undefined>;
  /** The files among which a source's callees may be. */
  siblings?: (source: Source) => Promise<Source[]>;
  readAsset?: (source: Source, path: string) => Buffer | undefined;
}

export interface Compiled {
  diagnostics: Diagnostic[];
  /** The given sources in order, then the siblings that they call. Empty if there is any error. */
  workflows: { plan: Plan; source: Source }[];
}

type Callee = ParsedSource | Plan;

const formats: Record<Plan['format'], () => Promise<Format>> = {
  conversation: async () => (await import('./conversation/index.ts')).conversationFormat,
  pipeline: async () => (await import('./pipeline/index.ts')).pipelineFormat,
};

/** Checks sources together. A callee is looked for among the sources, then the siblings, then the pushed workflows. */
export async function compileSources(sources: Source[], options: CompileOptions): Promise<Compiled> {
  const linker = new Linker(options);
  await linker.load(sources);
  const { order, cycles } = dependenciesFirst<Callee>(linker.files, (caller) => linker.calleesOf(caller));
  for (const cycle of cycles) reportCycle(cycle, linker);

  const plans = new Map<Callee | undefined, Plan | undefined>();
  for (const workflow of order) {
    const plan =
      workflow instanceof ParsedSource
        ? workflow.compile({
            deployment: options.deployment,
            linked: true,
            callee: (ref) => plans.get(linker.find(ref)),
            readAsset: (path) => options.readAsset?.(workflow.source, path),
          })
        : workflow;
    plans.set(workflow, plan);
  }
  const workflows = linker.files.flatMap((file) => {
    const plan = plans.get(file);
    return plan ? [{ plan, source: file.source }] : [];
  });
  const diagnostics = linker.files.flatMap((file) => file.diagnostics.list());
  return { diagnostics, workflows: workflows.length === linker.files.length ? workflows : [] };
}

/** Finds every workflow that the sources lead to. */
class Linker {
  readonly files: ParsedSource[] = [];
  private readonly local = new Map<string, ParsedSource>();
  private readonly pushed = new Map<string, Plan | undefined>();
  private readonly parsed = new Map<string, ParsedSource>();

  constructor(private readonly options: CompileOptions) {}

  async load(sources: Source[]): Promise<void> {
    for (const source of sources) this.add(new ParsedSource(source));
    // `files` grows as siblings are found.
    for (const file of this.files) {
      if (file.formatName) file.use(await formats[file.formatName]());
      for (const reference of file.callees) await this.resolve(reference, file);
    }
  }

  find(ref: string): Callee | undefined {
    return this.local.get(bareName(ref)) ?? this.pushed.get(bareName(ref));
  }

  calleesOf(caller: Callee): Callee[] {
    return caller.callees.flatMap((callee) => this.find(typeof callee === 'string' ? callee : callee.ref) ?? []);
  }

  private add(file: ParsedSource): void {
    this.files.push(file);
    if (file.name === undefined) return;
    const first = this.local.get(file.name);
    if (first) {
      const message = `${first.source.file} also holds a workflow named ${file.name}.`;
      file.diagnostics.error(file.nameNode ?? startOfFile, 'duplicate_name', message, 'Rename one of them.');
    } else this.local.set(file.name, file).set(workflowId(file.name), file);
  }

  private async resolve({ ref, place }: CalleeReference, caller: ParsedSource): Promise<void> {
    const wanted = bareName(ref);
    if (this.local.has(wanted)) return;
    const siblings = ((await this.options.siblings?.(caller.source)) ?? []).map((source) => this.parse(source));
    const matches = siblings.filter(({ name }) => name !== undefined && [name, workflowId(name)].includes(wanted));
    for (const match of matches) this.add(match);
    if (matches.length || (await this.fetch(wanted))) return;
    const meant = closest(
      wanted,
      [...this.files, ...siblings].flatMap(({ name }) => name ?? []),
    );
    const fix = meant ? `Did you mean ${meant}?` : 'Put its file in the same folder, or push it first.';
    caller.diagnostics.error(place, 'unknown_workflow', `There is no workflow ${wanted}.`, fix);
  }

  private parse(source: Source): ParsedSource {
    const parsed = this.parsed.get(source.file) ?? new ParsedSource(source);
    this.parsed.set(source.file, parsed);
    return parsed;
  }

  /** Also fetches what the pushed plan calls, since a cycle may pass through that. */
  private async fetch(ref: string): Promise<Plan | undefined> {
    if (this.pushed.has(ref)) return this.pushed.get(ref);
    const plan = await this.options.pushed(ref);
    this.pushed.set(ref, plan);
    for (const callee of plan?.callees ?? []) await this.fetch(bareName(callee));
    return plan;
  }
}

/** Reports at the first file in the cycle. A cycle among pushed plans alone is no mistake of these files. */
function reportCycle(cycle: Callee[], linker: Linker): void {
  const start = cycle.findIndex((member) => member instanceof ParsedSource);
  const file = cycle[start];
  if (!(file instanceof ParsedSource)) return;
  const trail = [...cycle.slice(start), ...cycle.slice(0, start + 1)];
  const reference = file.callees.find(({ ref }) => linker.find(ref) === trail[1]);
  const message = `These workflows call each other in a circle: ${trail.map(({ name }) => name).join(' → ')}.`;
  file.diagnostics.error(reference?.place ?? startOfFile, 'cycle', message, 'Remove one of the calls, or use a loop.');
}
