import type { Builtin } from '../../plan/builtins/definition.ts';
import { invokeWorkflowBuiltin } from '../../plan/builtins/reshape/invoke-workflow.ts';
import type { Expression } from '../../plan/expression.ts';
import { isObject, type Json, type JsonObject } from '../../plan/json.ts';
import type { Operation } from '../../plan/operation.ts';
import { suggest } from '../../plan/suggest.ts';
import { asShape, requiredOf, type Shape } from '../shape.ts';
import type { YamlNode } from '../yaml-node.ts';
import type { Entry } from './entry.ts';
import { compileCondition, compileMapping } from './expression.ts';
import type { operationSchemas } from './file-schema.ts';
import { checkFit } from './fit.ts';
import { originsOf } from './origins.ts';
import type { Site } from './site.ts';

export type OperationKind = keyof typeof operationSchemas;

/** An entry of `Operations`. */
export interface Declared {
  entry: Entry<OperationKind>;
  name: string;
  operation: Operation;
  /** The whole input, bound fields included. */
  input: Shape;
  output: Shape;
  builtin?: Builtin;
  used: boolean;
}

/** How a built-in's definition is told that a setting is known only in the run. */
const computedSetting = '{{ computed }}';

const stepsFor: Record<OperationKind, string> = {
  Tool: 'ExecuteTool',
  Workflow: 'WorkflowCall',
  Agent: 'AgentCall',
  Wait: 'Wait',
};

export function isInvoke({ builtin }: Declared): boolean {
  return builtin === invokeWorkflowBuiltin;
}

/** The operations that `owner` lists, each of which must be of one of `kinds`. */
export function listedOperations(owner: Entry, kinds: OperationKind[], site: Site): Declared[] {
  const { diagnostics, file } = site;
  const listed = new Set<Declared>();
  for (const item of owner.node.get('Operations')?.items ?? []) {
    if (item.text === undefined || diagnostics.isFull) continue;
    const declared = file.operations.get(item.text);
    if (!declared) {
      const fix = suggest(item.text, file.operations.keys(), 'Declare it under Operations, or use one of');
      diagnostics.error(
        item,
        'unknown_operation',
        `No operation is named ${item.text}.`,
        fix ?? 'Declare it under Operations.',
      );
    } else if (!kinds.includes(declared.entry.kind)) {
      const { kind } = declared.entry;
      const message = `${owner.kind} cannot run ${item.text}, which is declared as ${kind}.`;
      diagnostics.error(item, 'wrong_operation_kind', message, `Run it with ${stepsFor[kind]}.`);
    } else if (listed.has(declared))
      diagnostics.error(item, 'duplicate_name', `${item.text} is listed twice.`, 'Remove one.');
    else listed.add(declared);
  }
  return [...listed];
}

/** The names of the operations that `owner` offers to a model. */
export function offerOperations(owner: Entry, site: Site): string[] {
  return listedOperations(owner, ['Tool', 'Workflow', 'Agent', 'Wait'], site).map((declared) => {
    if (isInvoke(declared)) {
      const message = `${declared.name} can run any workflow, so it cannot be offered to a model.`;
      const fix = 'Declare each workflow that the model may run as "- Workflow: <name>", and offer those.';
      site.diagnostics.error(owner.node.at(['Operations']), 'wrong_operation_kind', message, fix);
    }
    useOperation(declared, undefined, site);
    return declared.name;
  });
}

/**
 * Compiles `Bind` and `Approval`, which read what can be read where the operation is used. Gives a built-in's settings,
 * as far as they are known; `input` is absent if a model writes it.
 */
export function useOperation(declared: Declared, input: Expression | undefined, site: Site): JsonObject {
  const { entry, operation, builtin, name } = declared;
  declared.used = true;
  const bind = entry.node.get('Bind');
  if (bind?.map) {
    const { expression } = compileMapping(bind, { ...site, feed: undefined });
    operation.bind = expression.op === 'Map' ? expression.entries : [];
    if (operation.kind === 'tool') operation.origins = originsOf(expression);
    const partial = declared.input && { ...declared.input, required: [] };
    checkFit(bind, partial, { diagnostics: site.diagnostics, label: `The input of ${name}` });
  }
  if (operation.kind !== 'tool') return {};
  const approval = entry.node.get('Approval');
  if (approval?.value !== false) operation.approval = compileCondition(approval, { ...site, feed: declared.input });
  if (!builtin) return {};

  const written = input && settingOf(input);
  const fields = Object.keys(asShape(asShape(builtin.input)?.properties) ?? {});
  const settings = {
    ...(isObject(written) ? written : Object.fromEntries(fields.map((field) => [field, computedSetting]))),
    ...Object.fromEntries((operation.bind ?? []).map(([key, part]) => [key, settingOf(part)])),
  };
  if (typeof builtin.idempotent === 'function' && !entry.node.get('Idempotent')) {
    operation.idempotent &&= builtin.idempotent(settings);
  }
  return isObject(written) ? settings : {};
}

function settingOf(expression: Expression): Json {
  if (expression.op === 'Literal') return expression.value;
  if (expression.op === 'List') return expression.items.map(settingOf);
  if (expression.op !== 'Map') return computedSetting;
  return Object.fromEntries(expression.entries.map(([key, part]) => [key, settingOf(part)]));
}

/** What a step has to supply: the input without its bound fields. */
export function unboundInput({ input, entry }: Declared): Shape {
  const bind: YamlNode | undefined = entry.node.get('Bind');
  return input && { ...input, required: requiredOf(input).filter((key) => !bind?.get(key)) };
}
