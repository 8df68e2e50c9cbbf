import { invokeWorkflowBuiltin } from '../../plan/builtins/reshape/invoke-workflow.ts';
import { type Expression, literal } from '../../plan/expression.ts';
import type { Json } from '../../plan/json.ts';
import { bareName } from '../../plan/workflow-ref.ts';
import type { YamlNode } from '../yaml-node.ts';
import type { Declared } from './declared.ts';
import type { Entry } from './entry.ts';
import { embeddedName } from './locator.ts';
import type { Compiled, Site } from './site.ts';

const defaults = invokeWorkflowBuiltin.input.properties;

/** A step that runs `embedded://action.invoke-workflow`, which the interpreter carries out itself. */
export function compileInvoke(
  step: Entry,
  { operation }: Declared,
  input: Expression,
  { diagnostics, budget }: Site,
): Compiled {
  const place = step.node.get('Input') ?? step.head.key;
  const fields = new Map([...(input.op === 'Map' ? input.entries : []), ...(operation.bind ?? [])]);
  const fixed = (key: string): Json | undefined => {
    const field = fields.get(key);
    if (!field || field.op === 'Literal') return field?.value;
    diagnostics.error(
      place,
      'invalid_value',
      `${key} of action.invoke-workflow cannot be computed.`,
      'Write its value out.',
    );
    return undefined;
  };
  const named = fields.get('workflow') ?? fields.get('workflowId');
  if (!named || (input.op !== 'Map' && step.node.get('From'))) {
    diagnostics.error(
      place,
      'missing_key',
      'action.invoke-workflow needs an Input with workflow.',
      'Write Input: { workflow: <name>, input: { … } }.',
    );
  }
  const isChild = fixed('execution') === 'child';
  if (isChild && budget) {
    const message = `A child is a run of its own, which the Budget on line ${diagnostics.locate(budget).line} could not limit.`;
    diagnostics.error(place, 'child_under_budget', message, 'Use execution: inline.');
  }
  const tags = fixed('tags');
  const child = {
    wait: fixed('wait') !== false,
    timeoutMs: Number(fixed('timeout') ?? defaults.timeout.default),
    tags: Array.isArray(tags) ? tags.map(String) : [],
  };
  const workflow = named?.op === 'Literal' ? literal(bareName(String(named.value))) : (named ?? literal(null));
  return {
    node: {
      kind: 'invoke',
      workflow,
      input: fields.get('input') ?? literal({}),
      child: isChild ? child : undefined,
    },
    shape: { type: 'object' },
  };
}

/** The nodes that name a workflow outright for `action.invoke-workflow`. */
export function invokedWorkflows(root: YamlNode): YamlNode[] {
  const tools = (root.get('Operations')?.items ?? []).filter(
    (tool) => embeddedName(tool.get('Locator')?.text) === invokeWorkflowBuiltin.name,
  );
  const names = new Set(tools.map((tool) => tool.get('Tool')?.text));
  const inputsIn = (node: YamlNode): (YamlNode | undefined)[] => [
    ...(node.get('Operations')?.items.some(({ text }) => text && names.has(text)) ? [node.get('Input')] : []),
    ...[...node.items, ...node.entries.map(([, member]) => member)].flatMap(inputsIn),
  ];
  const inputs = tools.length ? [...tools.map((tool) => tool.get('Bind')), ...inputsIn(root)] : [];
  return inputs.flatMap((input) => input?.get('workflow') ?? input?.get('workflowId') ?? []);
}
