import { copy } from '../../plan/json.ts';
import type { Policy } from '../../plan/limits.ts';
import type { Node } from '../../plan/node.ts';
import type { Plan } from '../../plan/plan.ts';
import { reportUnresolved } from '../conversation/field.ts';
import { type BudgetSite, policyKind, readBudget, readPolicy } from '../conversation/limits.ts';
import { YamlNode } from '../yaml-node.ts';
import type { Site } from './site.ts';
import { compileValue } from './templates.ts';

/** `settings.budget` and `settings.onExhausted`, read as a conversation workflow's `Budget` and `OnExhausted` are. */
export function compileLimit(body: Node, site: Site): Plan['limit'] {
  const settings = site.root.get('settings');
  const [written, exhausted] = [settings?.get('budget'), settings?.get('onExhausted')];
  if (!written || !exhausted) {
    const fix = written ? 'Add onExhausted: BestEffort, Wait or { Return: <value> }.' : 'Add budget: { Calls: 20 }.';
    const place = (written ?? exhausted)?.key;
    if (place) site.diagnostics.error(place, 'missing_key', 'budget and onExhausted go together.', fix);
    if (!place) return undefined;
  }
  const reading = budgetSite(site);
  const owner = written && new YamlNode({ Budget: written.value }, written, new Map([['Budget', written]]));
  const budget = owner && readBudget(owner, body, reading);
  const policy = templatedReturn(exhausted, site) ?? readPolicy(exhausted, reading)?.policy;
  reportUnresolved(reading.file);
  return budget && policy && copy({ budget, policy });
}

/** A `Return` whose templates read `input`, `steps` or `env` is Liquid, like the rest of the file. */
function templatedReturn(policy: YamlNode | undefined, site: Site): Policy | undefined {
  const value = policyKind(policy) === 'Return' ? policy?.get('Return') : undefined;
  if (!value || !/\{%|\{\{-?\s*(input|steps|env)\b/.test(JSON.stringify(value.value))) return undefined;
  return { kind: 'Return', value: compileValue(value, site).expression };
}

function budgetSite(site: Site): BudgetSite {
  const { diagnostics, deployment, callee, ceilings, operations } = site;
  const unlimited = Number.POSITIVE_INFINITY;
  return {
    file: {
      diagnostics,
      deployment,
      callee,
      // Each step of a pipeline is a region of its own, and its turn has no ceiling on duration.
      ceilings: { ...ceilings, Rounds: unlimited, TurnDuration: unlimited },
      operations: new Map(Array.from(operations, ([name, operation]) => [name, { operation }])),
      steps: new Map(),
      unresolved: [],
      size: 0,
    },
    diagnostics,
    feed: undefined,
    variables: new Map([['Trigger', { shape: site.inputShape }]]),
    names: [new Map(site.level.ownSteps.map(({ name, shape }) => [name, shape]))],
  };
}
