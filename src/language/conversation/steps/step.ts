import type { Policy } from '../../../plan/limits.ts';
import type { Entry } from '../entry.ts';
import type { Compiled, Site } from '../site.ts';
import type { StepKind } from '../step-schemas.ts';

export interface StepEntry extends Entry<StepKind> {
  policy: Policy['kind'] | undefined;
}

/** Compiles what is particular to one kind. Its name, `When`, `Attempts` and policy are added around it. */
export type CompileStep = (step: StepEntry, site: Site) => Compiled;

export function compileBody({ node }: Entry, site: Site, key = 'Steps'): Compiled {
  return site.file.compileSteps(node.get(key)?.items ?? [], site);
}

export function needEither({ node, head, kind }: Entry, [a, b]: [string, string], { diagnostics }: Site): void {
  if (!node.get(a) && !node.get(b))
    diagnostics.error(head.key, 'missing_key', `${kind} needs ${a} or ${b}.`, 'Add one of them.');
}
