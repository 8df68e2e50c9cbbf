import type { ConfigOf, DiffRule } from './schema.ts';

/** The segment that stands for every item of a list. No key of a path can be spelled like it. */
export const everyItem = '[]';

/** The rules of an exact-diff, by path. */
export interface RuleTree {
  rule?: DiffRule;
  /** Everything from here down is compared. */
  listed?: boolean;
  below: Map<string, RuleTree>;
}

/** Where a comparison stands in the rules: the settings in force, and the rules further down. */
export interface Position extends DiffRule {
  listed: boolean;
  tree: RuleTree | undefined;
}

export function segmentsOf(path: string): string[] | undefined {
  const bare = path.replace(/^\$(\.(?=.)|$|(?=\[))/, '');
  const segments = bare.match(/\[\]|[^.[\]]+/g) ?? [];
  const spelled = segments.map((segment, i) => (i && segment !== everyItem ? `.${segment}` : segment)).join('');
  return path && spelled === bare ? segments : undefined;
}

export function ruleTree(config: ConfigOf<'exact-diff'>): RuleTree {
  const root: RuleTree = { below: new Map() };
  const add = (path: string, rule: DiffRule, listed: boolean): void => {
    let tree = root;
    for (const segment of segmentsOf(path) ?? []) {
      const next = tree.below.get(segment) ?? { below: new Map() };
      tree.below.set(segment, next);
      tree = next;
    }
    tree.rule = { ...tree.rule, ...rule };
    tree.listed ||= listed;
  };
  const { rules = {}, paths = [], unorderedPaths = [], numericTolerance, allowExtraFields } = config;
  const items = allowExtraFields === false ? 'exactly' : undefined;
  add('$', { numericTolerance, allowExtraFields, items }, !paths.length && !Object.keys(rules).length);
  for (const [path, rule] of Object.entries(rules)) add(path, rule ?? {}, true);
  for (const path of paths) add(path, {}, true);
  for (const path of unorderedPaths) add(path, { order: 'unordered' }, false);
  return root;
}

export function rootOf(tree: RuleTree): Position {
  return { ...tree.rule, listed: tree.listed ?? false, tree };
}

/** A member inherits all but `matchBy`. */
export function descend(from: Position, segment: string): Position {
  const tree = from.tree?.below.get(segment);
  if (!from.tree) return from;
  return { ...from, matchBy: undefined, ...tree?.rule, listed: from.listed || (tree?.listed ?? false), tree };
}

export function ruleFor(tree: RuleTree, path: string): DiffRule {
  return (segmentsOf(path) ?? []).reduce(descend, rootOf(tree));
}
