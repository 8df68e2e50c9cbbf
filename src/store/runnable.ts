import { own } from '../plan/json.ts';
import type { Settings } from '../plan/limits.ts';
import { noModelMessage, noPriceMessage, resolveModels } from '../plan/models.ts';
import type { Plan } from '../plan/plan.ts';
import { Refusal } from '../plan/refusal.ts';
import type { Db } from './database.ts';
import { resolveCallees, type Version } from './versions.ts';

/** Refuses a workflow that could run no request at all: it is disabled, or lacks a callee, a model or a price. Gives its callees. */
export async function checkRunnable(
  db: Db,
  plan: Plan,
  pinned: Record<string, string>,
  settings: Settings,
): Promise<Version[]> {
  if (plan.access === 'disabled') throw new Refusal('workflow_disabled', `The workflow ${plan.name} is disabled.`);
  const callees = [...(await resolveCallees(db, plan, pinned)).values()];
  for (const choice of [plan, ...callees.map((callee) => callee.plan)].flatMap(({ models }) => models)) {
    const models = resolveModels(choice, settings);
    if (!models.length) throw new Refusal('no_model', noModelMessage(choice));
    const unpriced =
      plan.limit?.budget.Cost === undefined ? undefined : models.find((model) => !own(settings.prices, model));
    if (unpriced) throw new Refusal('no_model', noPriceMessage(unpriced));
  }
  return callees;
}
