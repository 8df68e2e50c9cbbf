import type { Expression, Operator } from './expression.ts';
import { formatPath } from './field-path.ts';
import { asText } from './json.ts';
import type { Choose, Graph, Node, Step } from './node.ts';
import type { Plan } from './plan.ts';
import { childrenOf } from './walk.ts';

/** Authored steps and their order. An edge joins two indexes of `steps`, the lower first. */
export interface Outline {
  /** What leads into it: a case's condition, a branch's name or a hook's event. */
  label?: string;
  steps: OutlineStep[];
  edges: [number, number][];
}

export interface OutlineStep extends Pick<Step, 'name' | 'type' | 'description'> {
  /** The condition under which it runs, in short. */
  when?: string;
  /** The operations that it calls or offers. */
  operations: string[];
  /** The steps that it holds: one outline for a body, or one for each case or branch. */
  inner: Outline[];
}

/** A plan as its author wrote it, without the nodes that the compiler adds. */
export function outlineOf(plan: Plan): { body: Outline; hooks: Outline[] } {
  return {
    body: sequenceOf(plan.body),
    hooks: plan.hooks.map(({ name, on, body }) => ({ ...sequenceOf(body), label: `${name}, on ${on}` })),
  };
}

function sequenceOf(root: Node): Outline {
  const outline: Outline = { steps: [], edges: [] };
  /** For each step, a bit for each that it follows. Sets of them would fill the memory for a chain of thousands. */
  const ancestors: bigint[] = [];
  /** Adds a node's steps after those in `before`, and gives the steps that whatever follows must wait for. */
  const add = (node: Node, before: number[]): number[] => {
    if (node.step) {
      const index = outline.steps.push(stepOf(node.step, node)) - 1;
      const implied = before.reduce((all, step) => all | (ancestors[step] ?? 0n), 0n);
      for (const step of new Set(before)) if (!(implied & bit(step))) outline.edges.push([step, index]);
      ancestors.push(before.reduce((all, step) => all | bit(step), implied));
      return [index];
    }
    if (node.kind !== 'graph') return childrenOf(node).reduce((ends, child) => add(child, ends), before);
    const ends: number[][] = [];
    for (const { node: member, after } of node.members) {
      ends.push(add(member, after.length ? after.flatMap((earlier) => ends[earlier] ?? []) : before));
    }
    return [...new Set([...before, ...ends.flat()])];
  };
  add(root, []);
  return outline;
}

function bit(index: number): bigint {
  return 1n << BigInt(index);
}

function stepOf({ name, type, description, when }: Step, node: Node): OutlineStep {
  const bare = { ...node, step: undefined };
  const own = unnamedNodes(bare);
  const operations = own.flatMap((part) => {
    if (part.kind === 'model') return part.offer ?? [];
    // A pipeline's step has an operation of its own, which says nothing beyond its type.
    return part.kind === 'call' && !type.includes('.') ? [part.operation] : [];
  });
  const fork = own.find((part) => part.kind === 'choose' || (type === 'control.parallel' && part.kind === 'graph'));
  const arms = fork?.kind === 'choose' ? casesOf(fork, type) : fork?.kind === 'graph' ? branchesOf(fork) : [];
  const inner = arms.some(({ steps }) => steps.length) ? arms : [sequenceOf(bare)];
  return {
    name,
    type,
    ...(description && { description }),
    ...(when && { when: inShort(when) }),
    operations: [...new Set(operations)],
    inner: inner.filter(({ steps }) => steps.length),
  };
}

function unnamedNodes(node: Node): Node[] {
  return node.step ? [] : [node, ...childrenOf(node).flatMap(unnamedNodes)];
}

function casesOf({ cases, otherwise }: Choose, type: string): Outline[] {
  const labelOf = (when: Expression): string =>
    type === 'control.switch' && when.op === 'Equals' && when.operand.op === 'List'
      ? `is ${when.operand.items.slice(1).map(inShort)}`
      : inShort(when);
  return [
    ...cases.map(({ when, node }) => ({ ...sequenceOf(node), label: labelOf(when) })),
    ...(otherwise ? [{ ...sequenceOf(otherwise), label: 'otherwise' }] : []),
  ];
}

function branchesOf({ members }: Graph): Outline[] {
  return members.map(({ key, node }) => ({ ...sequenceOf(node), label: key }));
}

const signs: Partial<Record<Operator, string>> = {
  Equals: '=',
  NotEquals: '≠',
  GreaterThan: '>',
  GreaterOrEqual: '≥',
  LessThan: '<',
  LessOrEqual: '≤',
  And: 'and',
  Or: 'or',
};

function inShort(expression: Expression): string {
  switch (expression.op) {
    case 'Literal':
      return asText(expression.value);
    case 'Field':
      return formatPath(expression.name, expression.path);
    case 'Liquid':
      return expression.source.replace(/\{\{|\}\}/g, '').trim();
    case 'List':
      return expression.items.map(inShort).join(', ');
    default: {
      if (!('operand' in expression)) return '…';
      const { op, operand } = expression;
      if (!signs[op] || operand.op !== 'List') return `${op}(${inShort(operand)})`;
      const nested = (item: Expression): string =>
        item.op === 'And' || item.op === 'Or' ? `(${inShort(item)})` : inShort(item);
      return operand.items.map(nested).join(` ${signs[op]} `);
    }
  }
}
