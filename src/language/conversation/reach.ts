import type { Builtin } from '../../plan/builtins/definition.ts';
import { builtins } from '../../plan/builtins/registry.ts';
import type { Expression } from '../../plan/expression.ts';
import { own } from '../../plan/json.ts';
import type { Node } from '../../plan/node.ts';
import type { Operation } from '../../plan/operation.ts';
import type { Plan } from '../../plan/plan.ts';
import { nodesOf } from '../../plan/walk.ts';
import type { CompileContext } from '../format.ts';

export interface Callables extends Pick<CompileContext, 'callee'> {
  operations: ReadonlyMap<string, { operation?: Operation }>;
}

/** All that running a node may run, through agents and called workflows. */
export interface Reach {
  nodes: Node[];
  /** `input` is absent for a call that a model chooses. */
  calls: { operation: Operation; input?: Expression }[];
  /** Shown to a model, whether or not they can be run from here. */
  offered: Operation[];
  plans: Plan[];
}

/** `pending` names the operations that a model may have chosen before `root` starts. */
export function reachOf(root: Node, file: Callables, pending: Iterable<string> = []): Reach {
  const reach: Reach = { nodes: [], calls: [], offered: [], plans: [] };
  type Find = (name: string) => Operation | undefined;
  const bodies = new Map<Node, Find>([[root, (name) => file.operations.get(name)?.operation]]);
  const enter = (ref: string): void => {
    const plan = file.callee(ref);
    if (!plan || bodies.has(plan.body)) return;
    reach.plans.push(plan);
    bodies.set(plan.body, (name) => own(plan.operations, name));
  };
  for (const [body, find] of bodies) {
    const call = (name: string, input?: Expression): void => {
      const operation = find(name);
      if (operation) reach.calls.push({ operation, input });
      if (operation?.kind === 'agent') bodies.set(operation.body, find);
      if (operation?.kind === 'workflow') enter(operation.workflow);
    };
    const offers = new Set(body === root ? pending : []);
    let runsOffers = false;
    for (const node of nodesOf(body)) {
      reach.nodes.push(node);
      if (node.kind === 'call') call(node.operation, node.input);
      if (node.kind === 'chosen') runsOffers = true;
      if (node.kind === 'invoke' && node.workflow.op === 'Literal') enter(String(node.workflow.value));
      for (const name of (node.kind === 'model' && node.offer) || []) {
        offers.add(name);
        reach.offered.push(...[find(name) ?? []].flat());
      }
    }
    if (runsOffers) for (const name of offers) call(name);
  }
  return reach;
}

function builtinOf(operation: Operation): Builtin | undefined {
  return operation.kind === 'tool' && operation.locator.kind === 'builtin'
    ? builtins.get(operation.locator.name)
    : undefined;
}

/** Each distinct choice of models that is needed. */
export function modelsOf({ nodes, calls }: Reach): string[][] {
  const asked = calls.flatMap(({ operation, input }) => {
    const fields = [...(operation.bind ?? []), ...(input?.op === 'Map' ? input.entries : [])];
    const namesItsOwn = fields.some(([key]) => key === 'model' || key === 'provider');
    const asks = operation.kind === 'tool' && builtinOf(operation)?.asks === 'always' && !namesItsOwn;
    return asks && operation.models ? [operation.models] : [];
  });
  const choices = [...nodes.flatMap((node) => (node.kind === 'model' ? [node.models] : [])), ...asked];
  return [...new Map(choices.map((choice) => [choice.join('\n'), choice])).values()];
}

/** What in it asks a person a question, as a phrase; nothing if nothing does. */
export function whyItWaits({ nodes, calls }: Reach): string | undefined {
  const wait = nodes.find((node) => node.kind === 'wait');
  if (wait) return `${wait.step?.name ?? 'a step'} waits for an answer`;
  for (const { operation } of calls) {
    if (operation.kind === 'wait') return `a model may ask ${operation.name}`;
    if (operation.kind === 'tool' && operation.approval) return `${operation.name} needs approval`;
  }
  return undefined;
}

export function whyItReadsMemory({ calls }: Reach): string | undefined {
  const probe = calls.find(({ operation }) => builtinOf(operation)?.probes);
  return probe && `${probe.operation.name} reads memory`;
}
