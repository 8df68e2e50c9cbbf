import type { Hook } from '../../plan/plan.ts';
import { readEntries } from './entry.ts';
import { compileCondition } from './expression.ts';
import { hookEvents, hookSchemas } from './file-schema.ts';
import { readBudget } from './limits.ts';
import { reachOf, whyItWaits } from './reach.ts';
import { inner, type Site } from './site.ts';
import { compileBody } from './steps/step.ts';

/** `site` reads the request, and no step of the turn. */
export function compileHooks(site: Site): Hook[] {
  const { file, diagnostics } = site;
  return readEntries(file.root.get('Hooks'), { noun: 'hook', schemas: hookSchemas, named: true }, diagnostics).map(
    (entry) => {
      const { name, node, head } = entry;
      const when = compileCondition(node.get('When'), site);
      const body = compileBody(entry, { ...inner(site), budget: node.get('Budget') }).node;
      const reach = reachOf(body, file);
      const asking = reach.nodes.find((one) => (one.kind === 'scope' ? one.policy : one.step?.policy)?.kind === 'Wait');
      const reason = whyItWaits(reach) ?? (asking && `${asking.step?.name} has the policy Wait`);
      if (reason)
        diagnostics.error(
          head,
          'wait_in_hook',
          `A hook cannot wait for a person, but ${reason}.`,
          "Move that into the workflow's Steps.",
        );
      const on = hookEvents.find((event) => event === node.get('On')?.text) ?? 'TurnCompleted';
      return { name, on, when, body, budget: readBudget(node, body, site) };
    },
  );
}
