import type { JsonObject } from '../../plan/json.ts';
import { defaultTimeoutMs } from '../../plan/operation.ts';
import { bareName } from '../../plan/workflow-ref.ts';
import { block } from '../build.ts';
import { asShape, mapShape, requiredOf } from '../shape.ts';
import type { YamlNode } from '../yaml-node.ts';
import { compileAgent, reportAgentCycles } from './agent.ts';
import { type Declared, isInvoke, type OperationKind } from './declared.ts';
import { type Entry, readEntries } from './entry.ts';
import { operationSchemas } from './file-schema.ts';
import { readDuration } from './limits.ts';
import { builtinNamed, placeholdersOf, readLocator } from './locator.ts';
import type { Site, WorkflowFile } from './site.ts';
import { readSchema, shapeOfSchema } from './user-schema.ts';

type Named = Entry<OperationKind> & { name: string };
type Declaration = Pick<Declared, 'operation' | 'input' | 'output' | 'builtin'>;

const contentShape = mapShape([['Content', { type: 'string' }]]);

/** `site` is where an agent works: it reads the request, and no step. */
export function declareOperations(site: Site): void {
  const { file, diagnostics } = site;
  const list = { noun: 'operation', schemas: operationSchemas, named: true };
  for (const entry of readEntries(file.root.get('Operations'), list, diagnostics)) {
    const declaration = declarers[entry.kind](entry, file);
    declaration.operation.description = entry.node.get('Description')?.text ?? declaration.operation.description;
    const declared = { ...declaration, entry, name: entry.name, used: false };
    if (isInvoke(declared)) refuseCallSettings(entry, file);
    if (!file.operations.has(entry.name)) file.operations.set(entry.name, declared);
  }
  for (const declared of file.operations.values()) {
    if (declared.operation.kind === 'agent') declared.operation.body = compileAgent(declared, site);
  }
  reportAgentCycles(file);
}

/** The node that names the workflow of a `Workflow` entry. */
export function calleeNode(entry: YamlNode): YamlNode | undefined {
  return entry.get('Locator') ?? entry.get('Workflow');
}

function oneText(field: string, description: string): JsonObject {
  return { ...mapShape([[field, { type: 'string', description }]]), additionalProperties: false };
}

const declarers: Record<OperationKind, (entry: Named, file: WorkflowFile) => Declaration> = {
  Tool({ name, node }, file) {
    const locator = readLocator(node, file) ?? { kind: 'module', name };
    const builtin = locator.kind === 'builtin' ? builtinNamed(locator.name) : undefined;
    const schema = readSchema(node.get('Schema'), file.diagnostics) ?? asShape(builtin?.input);
    const returns = readSchema(node.get('Returns'), file.diagnostics);
    const harmless = {
      // Where the settings decide, each use of the operation may turn this off.
      builtin: builtin?.idempotent !== false,
      http: locator.kind === 'http' && ['GET', 'HEAD'].includes(locator.method),
      activity: false,
      mcp: undefined,
      module: undefined,
    }[locator.kind];
    const input = shapeOfSchema(schema);
    const inUrl = locator.kind === 'http' ? placeholdersOf(locator.url) : [];
    return {
      operation: {
        kind: 'tool',
        name,
        description: builtin?.description,
        locator,
        schema,
        returns,
        timeoutMs: readDuration(node.get('Timeout')) ?? builtin?.timeoutMs ?? defaultTimeoutMs,
        idempotent: node.get('Idempotent')?.boolean ?? harmless,
        models: builtin?.asks && file.models,
        ...(!schema && inUrl.length > 0 && { schema: urlSchema(inUrl) }),
      },
      input: inUrl.length
        ? { type: 'object', ...input, required: [...new Set([...requiredOf(input), ...inUrl])] }
        : input,
      output: shapeOfSchema(returns) ?? asShape(builtin?.output),
      builtin,
    };
  },

  Workflow({ name, node }, file) {
    const workflow = bareName(calleeNode(node)?.text ?? name);
    const plan = file.callee(workflow);
    const trigger = plan?.triggers.find((one) => one.kind === 'New');
    if (plan && !trigger) {
      const message = `${plan.name} has no New trigger, so no workflow can call it.`;
      file.diagnostics.error(calleeNode(node) ?? node, 'not_callable', message, `Add "- New: <name>" to its Triggers.`);
    }
    const givesContent = plan?.format === 'conversation' && plan.salvage !== undefined;
    return {
      operation: { kind: 'workflow', name, workflow },
      input: shapeOfSchema(trigger?.kind === 'New' ? trigger.schema : undefined),
      output: givesContent ? contentShape : shapeOfSchema(plan?.outputSchema),
    };
  },

  Wait({ name, node }, file) {
    const answer = readSchema(node.get('Schema'), file.diagnostics) ?? {};
    const schema = oneText('Question', 'What to ask the person.');
    const description = 'Asks a person a question and gives their answer.';
    const timeoutMs = readDuration(node.get('Timeout'));
    return {
      operation: { kind: 'wait', name, description, schema, answer, timeoutMs },
      input: undefined,
      output: shapeOfSchema(answer),
    };
  },

  Agent({ name, node }, file) {
    const schema = oneText('Task', 'The whole task. The agent sees nothing else of this conversation.');
    const description = 'Gives a task to an agent and gives its answer.';
    const output = node.get('Schema') ? shapeOfSchema(readSchema(node.get('Schema'), file.diagnostics)) : contentShape;
    return { operation: { kind: 'agent', name, description, schema, body: block() }, input: undefined, output };
  },
};

/** With no `Schema`, a model still has to be told of the fields that the URL takes. */
function urlSchema(fields: string[]): JsonObject {
  return {
    ...mapShape(fields.map((field) => [field, { description: 'Goes into the URL.' }])),
    additionalProperties: true,
  };
}

function refuseCallSettings({ node }: Named, { diagnostics }: WorkflowFile): void {
  for (const key of ['Schema', 'Returns', 'Timeout', 'Idempotent', 'Approval']) {
    const setting = node.get(key);
    const message = `${key} does not apply to action.invoke-workflow: the called workflow's own steps have theirs.`;
    if (setting) diagnostics.error(setting.key, 'conflicting_keys', message, 'Remove it.');
  }
}
