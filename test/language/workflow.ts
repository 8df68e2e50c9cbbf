import { stringify } from 'yaml';
import { check } from '../../src/language/index.ts';
import { defaultCeilings } from '../../src/plan/limits.ts';

export const deployment = {
  ceilings: defaultCeilings,
  models: { Small: ['local/small'] },
  prices: {},
  variables: {},
  providers: ['local'],
  secrets: ['CRM_TOKEN'],
  mcpServers: ['files'],
};

export const nothingPushed = async () => undefined;

/** The text of a workflow with these keys, and with the required ones filled in. */
export function workflow(keys) {
  return stringify({ Workflow: 'Test', Triggers: [{ New: 'Ask' }], Steps: [], ...keys });
}

export function codesOf(text) {
  return check(text).diagnostics.map(({ code }) => code);
}

export function planOf(keys) {
  const { plan, diagnostics } = check(workflow(keys));
  if (!plan) throw new Error(diagnostics.map(({ message }) => message).join('\n'));
  return plan;
}
