import { invokeWorkflowBuiltin } from '../../plan/builtins/reshape/invoke-workflow.ts';
import { literal } from '../../plan/expression.ts';
import { isTemplate } from '../../plan/is-template.ts';
import type { Invoke } from '../../plan/node.ts';
import type { Plan } from '../../plan/plan.ts';
import { checkSchema } from '../check-schema.ts';
import { asShape, isClosed, mapShape, type Shape } from '../shape.ts';
import { YamlNode } from '../yaml-node.ts';
import { checkSettings, warnInert } from './settings.ts';
import type { CompiledStep, Site, WrittenStep } from './site.ts';
import { compileTrimmed, compileValue, sparse } from './templates.ts';

const childKeys = ['wait', 'timeout', 'tags'];
const startedShape = mapShape(['runId', 'workflow', 'status'].map((key) => [key, undefined]));

/** Where a step names the workflow that it invokes. */
export function calleeNode(step: YamlNode): YamlNode | undefined {
  return step.get('with')?.get('workflow') ?? step.get('with')?.get('workflowId');
}

export function compileInvoke(step: WrittenStep, site: Site): CompiledStep {
  const { diagnostics } = site;
  const settings = checkSettings(step, invokeWorkflowBuiltin, site);
  const target = calleeNode(step.node);
  if (!target) diagnostics.error(settings.key, 'missing_key', `${step.type} needs workflow.`, 'Add workflow: <name>.');
  const callee = target?.text && !isTemplate(target.value) ? site.callee(target.text) : undefined;
  const input = settings.get('input') ?? new YamlNode({}, { offset: settings.offset, key: settings.key }, new Map());
  if (callee) checkInput(input, callee, site);
  warnInert(settings.get('pollInterval'), 'pollInterval does nothing: nothing is polled.', diagnostics);

  const child = childOf(step, settings, site);
  const node: Invoke = {
    kind: 'invoke',
    workflow: target ? compileTrimmed(target, site).expression : literal(null),
    input: sparse(compileValue(input, site).expression, () => true),
    ...(child && { child }),
  };
  return { node, barrier: true, shape: child?.wait === false ? startedShape : outputShape(callee) };
}

function childOf({ node }: WrittenStep, settings: YamlNode, { root, deadline, diagnostics }: Site): Invoke['child'] {
  for (const key of ['execution', ...childKeys]) {
    const setting = settings.get(key);
    const templated = setting && [setting, ...setting.items].find(({ value }) => isTemplate(value));
    if (templated)
      diagnostics.error(templated, 'invalid_setting', `${key} must be written out: it cannot be a template.`);
  }
  const execution = settings.get('execution');
  if (execution?.text !== 'child') {
    for (const key of childKeys)
      warnInert(settings.get(key), `${key} does nothing without execution: child.`, diagnostics);
    return undefined;
  }
  if (root.get('settings')?.get('budget') || deadline) {
    const limit = deadline ? `the timeout on line ${diagnostics.locate(deadline).line}` : 'settings.budget';
    const message = `A child is a run of its own, which ${limit} could not limit.`;
    diagnostics.error(execution, 'child_under_budget', message, 'Use execution: inline.');
  }
  const timeouts = [settings, node, root.get('settings')].map((owner) => owner?.get('timeout')?.number);
  return {
    wait: settings.get('wait')?.boolean ?? true,
    timeoutMs: timeouts.find((ms) => ms !== undefined) ?? invokeWorkflowBuiltin.input.properties.timeout.default,
    tags: settings.get('tags')?.items.map(({ value }) => String(value)) ?? [],
  };
}

function checkInput(input: YamlNode, callee: Plan, { diagnostics }: Site): void {
  const trigger = callee.triggers.find(({ kind }) => kind === 'New');
  const schema = trigger?.kind === 'New' ? trigger.schema : undefined;
  if (!schema || !input.map) return;
  const closed =
    schema.properties && !schema.additionalProperties ? { ...schema, additionalProperties: false } : schema;
  checkSchema(input, closed, {
    diagnostics,
    label: `The input of ${callee.name}`,
    skip: ({ value }, { format }) => isTemplate(value) || format === 'file',
  });
}

function outputShape(callee: Plan | undefined): Shape {
  const schema = callee?.outputSchema;
  if (!schema || !isClosed(schema)) return undefined;
  return { type: 'object', properties: { ...asShape(schema.properties), files: { type: 'array' } } };
}
