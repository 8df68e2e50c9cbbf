import { variable } from '../../plan/expression.ts';
import { copy } from '../../plan/json.ts';
import { defaultAlias } from '../../plan/models.ts';
import type { Node } from '../../plan/node.ts';
import type { Plan, Trigger } from '../../plan/plan.ts';
import { bareName } from '../../plan/workflow-ref.ts';
import { block } from '../build.ts';
import { checkSchema } from '../check-schema.ts';
import type { CalleeReference, CompileContext, Format } from '../format.ts';
import { eitherShape, mapShape } from '../shape.ts';
import type { YamlNode } from '../yaml-node.ts';
import { isInvoke, useOperation } from './declared.ts';
import { checkName } from './entry.ts';
import { compileText, compileTyped } from './expression.ts';
import { reportUnresolved } from './field.ts';
import { objectSchema } from './field-schemas.ts';
import { workflowSchema } from './file-schema.ts';
import { checkFit } from './fit.ts';
import { compileHooks } from './hooks.ts';
import { invokedWorkflows } from './invoke.ts';
import { readBudget, readPolicy } from './limits.ts';
import { readModels } from './models.ts';
import { calleeNode, declareOperations } from './operations.ts';
import { asContent, compileOutput, type Output } from './output.ts';
import { modelsOf, reachOf } from './reach.ts';
import { inner, type Site, type WorkflowFile } from './site.ts';
import { compileSteps } from './steps/index.ts';
import { readTriggers, requestShape } from './triggers.ts';
import { shapeOfSchema } from './user-schema.ts';

export const conversationFormat: Format = { callees, compile };

function callees(root: YamlNode): CalleeReference[] {
  const declared = (root.get('Operations')?.items ?? []).filter((entry) => entry.get('Workflow'));
  const nodes = [...declared.flatMap((entry) => calleeNode(entry) ?? []), ...invokedWorkflows(root)];
  return nodes.flatMap((node) => (node.text === undefined ? [] : { ref: node.text, place: node }));
}

function compile(root: YamlNode, context: CompileContext): Plan {
  const { diagnostics } = context;
  checkSchema(root, objectSchema(workflowSchema), { diagnostics, label: 'The workflow' });
  checkName(root.at(['Workflow']), diagnostics);
  const file: WorkflowFile = {
    ...context,
    root,
    models: readModels(root.get('Model'), context) ?? [defaultAlias],
    operations: new Map(),
    offered: new Set(),
    steps: new Map(),
    counts: new Map(),
    unresolved: [],
    size: 0,
    compileSteps,
  };
  const triggers = readTriggers(root.get('Triggers'), diagnostics);
  const outside = siteOutsideSteps(triggers, file);
  const owner = root.get('Memory');
  const memory = owner && compileTyped(owner, outside, 'Memory', 'string', 'number', 'object', 'array').expression;
  declareOperations(outside);
  const hooks = compileHooks(outside);
  file.offered.clear();

  const start = {
    ...inner(outside),
    feed: outside.variables.get('Trigger')?.shape,
    feedName: 'Trigger',
    budget: root.get('Budget'),
  };
  const steps = compileSteps(root.get('Steps')?.items ?? [], start);
  const end = { ...start, feed: steps.shape };
  const output = compileOutput(steps.node, end);
  const work = block(steps.node, ...(output.asks ? [output.node] : []));
  const limit = readWorkflowLimit(work, output, end);
  checkUnusedOperations(end);
  reportUnresolved(file);

  const operations = [...file.operations.values()].filter((declared) => !isInvoke(declared));
  const ownReach = reachOf(block(work, ...hooks.map(({ body }) => body)), { ...file, callee: () => undefined });
  const plan: Plan = {
    name: root.get('Workflow')?.text ?? '',
    description: root.get('Description')?.text,
    format: 'conversation',
    access: 'open',
    triggers,
    fileForm: 'fileId',
    operations: Object.fromEntries(operations.map(({ name, operation }) => [name, operation])),
    body: block({ kind: 'say', role: 'request', value: variable('Trigger') }, steps.node, output.node),
    outputSchema: output.outputSchema,
    salvage: output.salvage,
    limit,
    singleAttempt: false,
    hooks,
    memory,
    ephemeral: root.get('Ephemeral')?.boolean ?? false,
    callees: [...new Set(callees(root).map(({ ref }) => bareName(ref)))],
    models: modelsOf(ownReach),
  };
  // A plan is plain JSON, with no undefined keys and no shared parts.
  return diagnostics.hasErrors ? plan : copy(plan);
}

/** Where only the request and the run can be read. */
function siteOutsideSteps(triggers: Trigger[], file: WorkflowFile): Site {
  const opening = eitherShape(triggers.filter(({ kind }) => kind !== 'Continue').map(requestShape));
  const run = mapShape(
    [
      ['Id', { type: 'string' }],
      ['Turn', { type: 'integer' }],
      ['Opening', opening],
      ['Previous', undefined],
    ],
    ['Previous'],
  );
  const variables = new Map([
    ['Trigger', { shape: eitherShape(triggers.map(requestShape)) }],
    ['Run', { shape: run }],
  ]);
  return { file, diagnostics: file.diagnostics, feed: undefined, variables, names: [new Map()], origins: [], depth: 0 };
}

function readWorkflowLimit(work: Node, output: Output, site: Site): Plan['limit'] {
  const { diagnostics, file } = site;
  const [budgetNode, policyNode] = [file.root.get('Budget'), file.root.get('OnExhausted')];
  if (budgetNode && !policyNode) {
    const fix = 'Add OnExhausted: BestEffort, Wait or { Return: <value> }.';
    diagnostics.error(budgetNode.key, 'missing_key', 'A workflow with a Budget needs OnExhausted.', fix);
  }
  if (policyNode && !budgetNode) {
    diagnostics.error(
      policyNode.key,
      'missing_key',
      'A workflow with OnExhausted needs a Budget.',
      'Add one, such as Budget: { Calls: 20 }.',
    );
  }
  const [budget, exhausted] = [readBudget(file.root, work, site), readPolicy(policyNode, site)];
  if (!budget || !exhausted || !policyNode) return undefined;
  const { policy, shape } = exhausted;
  if (policy.kind !== 'Return') return { budget, policy };
  checkFit(policyNode.at(['Return']), shapeOfSchema(output.outputSchema), { diagnostics, label: 'The output' });
  return { budget, policy: output.salvage ? { kind: 'Return', value: asContent(policy.value, shape) } : policy };
}

/** The expressions of an operation are checked where it is used, so those of an unused one are checked at the end. */
function checkUnusedOperations(end: Site): void {
  for (const declared of end.file.operations.values()) {
    if (declared.used) continue;
    useOperation(declared, undefined, end);
    compileText(declared.entry.node.get('Question'), { ...end, feed: undefined });
  }
}
