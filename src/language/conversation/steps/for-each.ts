import { feed } from '../../build.ts';
import { describeTypes, eitherShape, listShape, type Shape, typesOf, walkShape } from '../../shape.ts';
import { compileCalls } from '../call.ts';
import { listedOperations } from '../declared.ts';
import { checkName } from '../entry.ts';
import { compileTyped } from '../expression.ts';
import { reservedNames } from '../field.ts';
import { readLimit } from '../limits.ts';
import { originsOf } from '../origins.ts';
import { inner, type Site, withVariables } from '../site.ts';
import { type CompileStep, compileBody, needEither, type StepEntry } from './step.ts';

export const forEach: CompileStep = (step, site) => {
  const { node, policy } = step;
  needEither(step, ['Operations', 'Steps'], site);
  const written = node.get('Items');
  const items = written ? compileTyped(written, site, 'Items', 'array') : { expression: feed, shape: site.feed };
  const walk = walkShape(items.shape, [0]);
  if (!walk.found && !written) {
    const message = `With no Items, ForEach takes the feed, which here is ${describeTypes(typesOf(site.feed) ?? [])}, not a list.`;
    site.diagnostics.error(step.head.key, 'wrong_type', message, 'Add Items.');
  }
  const shape = walk.found ? walk.shape : undefined;
  const item = ['Item', ...readAlias(step, site)];
  const exits: Shape[] = [];
  const pass = withVariables(
    {
      ...inner(site),
      feed: shape,
      feedName: item.at(-1),
      exits,
      origins: [...site.origins, ...originsOf(items.expression)],
    },
    { ...Object.fromEntries(item.map((name) => [name, { shape }])), Index: { shape: { type: 'integer' } } },
  );
  const hasSteps = node.get('Steps') !== undefined;
  const body = hasSteps
    ? compileBody(step, pass)
    : compileCalls(step, listedOperations(step, ['Tool', 'Workflow', 'Agent'], site), pass);
  const tolerant = policy === 'BestEffort';
  return {
    node: {
      kind: 'each',
      items: items.expression,
      item,
      index: ['Index'],
      concurrency: readLimit(node, 'Concurrency', 'Concurrency', site) ?? 1,
      body: body.node,
      tolerant: tolerant || undefined,
      retried: (hasSteps && policy === 'Wait') || undefined,
    },
    shape: listShape(eitherShape([body.shape, ...exits, ...(tolerant ? [{ type: 'null' }] : [])])),
  };
};

function readAlias({ node }: StepEntry, { diagnostics, names }: Site): string[] {
  const alias = node.get('As');
  const name = alias?.text;
  if (!alias || name === undefined || name === 'Item') return [];
  checkName(alias, diagnostics);
  if (!reservedNames.includes(name) && !names.some((scope) => scope.has(name))) return [name];
  diagnostics.error(alias, 'duplicate_name', `${name} already means something else here.`, 'Choose another name.');
  return [];
}
