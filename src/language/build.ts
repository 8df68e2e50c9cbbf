import { type Expression, literal, type Operator, variable } from '../plan/expression.ts';
import type { Block, Choose, Graph, Node, Value } from '../plan/node.ts';

export const feed = variable('Feed');
export const round = variable('Round');

export function list(...items: Expression[]): Expression {
  return { op: 'List', items };
}

export function operate(op: Operator, ...operands: Expression[]): Expression {
  return { op, operand: list(...operands) };
}

export function map(fields: Record<string, Expression>): Expression {
  return { op: 'Map', entries: Object.entries(fields) };
}

export function text(...parts: (string | Expression)[]): Expression {
  return { op: 'Text', parts: parts.map((part) => (typeof part === 'string' ? literal(part) : part)) };
}

/** The texts that are given, with an empty line between them. */
export function paragraphs(...texts: (Expression | undefined)[]): Expression | undefined {
  const [first, ...rest] = texts.filter((one) => one !== undefined);
  return first && rest.length ? text(first, ...rest.flatMap((one) => ['\n\n', one])) : first;
}

export function isRound(number: number): Expression {
  return operate('Equals', round, literal(number));
}

export function block(...nodes: Node[]): Block {
  return { kind: 'block', nodes };
}

export function value(expression: Expression): Value {
  return { kind: 'value', value: expression };
}

export function choose(when: Expression, node: Node, otherwise?: Node): Choose {
  return { kind: 'choose', cases: [{ when, node }], otherwise };
}

export function exitWhen(when: Expression, result: Expression): Choose {
  return choose(when, { kind: 'exit', value: result });
}

export function atOnce(members: [string, Node][], ceiling: number): Graph {
  return {
    kind: 'graph',
    members: members.map(([key, node]) => ({ key, node, after: [] })),
    concurrency: Math.min(members.length, ceiling),
  };
}
