import { defaultCeilings } from '../plan/limits.ts';
import type { Plan } from '../plan/plan.ts';
import { Diagnostics, startOfFile } from './diagnostics.ts';
import type { CalleeReference, CompileContext, Format } from './format.ts';
import { parseYaml } from './yaml.ts';
import type { YamlNode } from './yaml-node.ts';

export type Source = { file: string; text: string };

/** A workflow file that has been parsed, but not yet checked. */
export class ParsedSource {
  readonly diagnostics: Diagnostics;
  readonly name: string | undefined;
  readonly nameNode: YamlNode | undefined;
  readonly formatName: Plan['format'] | undefined;
  callees: CalleeReference[] = [];
  private readonly root: YamlNode | undefined;
  private format: Format | undefined;

  constructor(readonly source: Source) {
    this.diagnostics = new Diagnostics(source.file, source.text);
    const root = parseYaml(this.diagnostics);
    this.root = root;
    this.formatName = root && formatOf(root, this.diagnostics);
    this.nameNode = root?.get(this.formatName === 'pipeline' ? 'name' : 'Workflow');
    // A file that does not parse still has a name, so that its caller is told of the mistake and not of a missing file.
    this.name = root ? this.nameNode?.text : /^(?:Workflow|name): *["']?([\w-]+)/m.exec(this.diagnostics.text)?.[1];
  }

  /** Takes the format that `formatName` names, which the caller loads, since each is slow to import. */
  use(format: Format): void {
    this.format = format;
    this.callees = this.root ? format.callees(this.root) : [];
  }

  /** Gives nothing if the file has an error. */
  compile(context: Omit<CompileContext, 'diagnostics' | 'ceilings'>): Plan | undefined {
    const { root, diagnostics } = this;
    const ceilings = context.deployment?.ceilings ?? defaultCeilings;
    const plan = root && this.format?.compile(root, { ...context, diagnostics, ceilings });
    return diagnostics.hasErrors ? undefined : plan;
  }
}

function formatOf(root: YamlNode, diagnostics: Diagnostics): Plan['format'] | undefined {
  const has = (...keys: string[]): boolean => keys.some((key) => root.get(key));
  if (has('Workflow', 'workflow')) return 'conversation';
  if (has('name', 'steps')) return 'pipeline';
  if (has('Steps', 'Triggers')) return 'conversation';
  const message = root.value === null ? 'The file is empty.' : 'This is not a workflow file.';
  const fix = 'A conversation workflow starts with "Workflow: <name>", and a pipeline with "name: <name>".';
  diagnostics.error(startOfFile, 'not_a_workflow', message, fix);
  return undefined;
}
