import { readBudget } from '../limits.ts';
import { type CompileStep, compileBody } from './step.ts';

export const scope: CompileStep = (step, site) => {
  const body = compileBody(step, { ...site, budget: step.node.get('Budget') });
  const budget = readBudget(step.node, body.node, site) ?? {};
  return { node: { kind: 'scope', budget, policy: { kind: 'BestEffort' }, body: body.node }, shape: body.shape };
};
