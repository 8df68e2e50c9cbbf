import { formatDuration, parseDuration } from '../../plan/duration.ts';
import { own } from '../../plan/json.ts';
import { type Budget, type Ceilings, counters, type Policy } from '../../plan/limits.ts';
import type { Node } from '../../plan/node.ts';
import { closest } from '../../plan/suggest.ts';
import type { CompileContext } from '../format.ts';
import { mapShape, type Shape } from '../shape.ts';
import type { YamlNode } from '../yaml-node.ts';
import { compileExpression } from './expression.ts';
import { type Callables, modelsOf, reachOf } from './reach.ts';
import { type ExpressionSite, withVariables } from './site.ts';

/** A budget also needs to know what its body may call, and the prices. */
export type BudgetSite = ExpressionSite & { file: Callables & Pick<CompileContext, 'deployment'> };

const errorShape = mapShape(
  [
    ['Code', { type: 'string' }],
    ['Status', undefined],
    ['Message', { type: 'string' }],
    ['Step', undefined],
  ],
  ['Status', 'Step'],
);

export function readDuration(node: YamlNode | undefined): number | undefined {
  return parseDuration(node?.text ?? '');
}

/** The number or duration under `key`, which may not be above the ceiling. */
export function readLimit(
  owner: YamlNode,
  key: string,
  ceiling: keyof Ceilings,
  site: ExpressionSite,
): number | undefined {
  const node = owner.get(key);
  const timed = ceiling === 'TurnDuration';
  const [limit, most] = [timed ? readDuration(node) : node?.number, site.file.ceilings[ceiling]];
  if (node && limit !== undefined && limit > most) {
    const show = timed ? formatDuration : String;
    const message = `${key} is ${show(limit)}, above the ${ceiling} ceiling of ${show(most)}.`;
    site.diagnostics.error(
      node,
      'above_ceiling',
      message,
      `Lower it, or raise ${ceiling} under Ceilings in stepwell.yaml.`,
    );
  }
  return limit;
}

/** The `Budget` of `owner`, which covers `body`. */
export function readBudget(owner: YamlNode, body: Node, site: BudgetSite): Budget | undefined {
  const node = owner.get('Budget');
  if (!node?.map) return undefined;
  if (!node.entries.length)
    site.diagnostics.error(node, 'missing_key', 'This Budget limits nothing.', `Add one of ${counters.join(', ')}.`);
  const cost = node.get('Cost');
  if (cost) checkPrices(cost, body, site);
  return {
    ...Object.fromEntries(counters.map((counter) => [counter, node.get(counter)?.number])),
    Rounds: readLimit(node, 'Rounds', 'Rounds', site),
    Duration: readLimit(node, 'Duration', 'TurnDuration', site),
  };
}

function checkPrices(cost: YamlNode, body: Node, { file, diagnostics }: BudgetSite): void {
  const { deployment } = file;
  if (!deployment) return;
  const choices = modelsOf(reachOf(body, file)).flat();
  for (const model of new Set(choices.flatMap((choice) => own(deployment.models, choice) ?? choice))) {
    if (!model.includes('/') || own(deployment.prices, model)) continue;
    const fix = `Add "${model}: { Input: …, Output: … }" under Prices in stepwell.yaml, in dollars a million tokens.`;
    diagnostics.error(cost.key, 'no_price', `Cost cannot be counted, since ${model} has no price.`, fix);
  }
}

/** Which policy `OnExhausted` names; nothing if it is absent or names none. */
export function policyKind(node: YamlNode | undefined): Policy['kind'] | undefined {
  if (node?.text === 'BestEffort' || node?.text === 'Wait') return node.text;
  return node?.get('Return') && node.entries.length === 1 ? 'Return' : undefined;
}

/** `shape` is that of a `Return`'s value. */
export function readPolicy(
  node: YamlNode | undefined,
  site: ExpressionSite,
): { policy: Policy; shape?: Shape } | undefined {
  if (!node) return undefined;
  const kind = policyKind(node);
  if (kind === 'Return') {
    const returning = withVariables({ ...site, feed: undefined }, { Error: { shape: errorShape } });
    const { expression, shape } = compileExpression(node.at(['Return']), returning);
    return { policy: { kind, value: expression }, shape };
  }
  if (kind) return { policy: { kind } };
  const meant = closest(node.text ?? '', ['BestEffort', 'Wait']);
  const fix = meant ? `Did you mean ${meant}?` : 'Write BestEffort, Wait or { Return: <value> }.';
  site.diagnostics.error(node, 'unknown_policy', 'This is not a policy.', fix);
  return undefined;
}
