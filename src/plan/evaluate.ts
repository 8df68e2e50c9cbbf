import { apply } from './apply.ts';
import { sizeOf } from './built-size.ts';
import { metered, spend } from './effort.ts';
import type { Environment, Expression, Segment } from './expression.ts';
import { FailureError } from './failure.ts';
import { formatPath, listFields } from './field-path.ts';
import { isObject, type Json, own } from './json.ts';
import { renderLiquid } from './liquid.ts';
import { asList, describeValue, joinText, operators, refuse } from './operators.ts';

type Field = Extract<Expression, { op: 'Field' }>;

interface Evaluation {
  environment: Environment;
  visited: number;
}

/** Throws a `FailureError`. The result may share parts with what it read, so nobody may change it. */
export function evaluate(expression: Expression, environment: Environment): Json {
  const value = metered(() => visit(expression, { environment, visited: 0 }));
  if (expression.op !== 'Field' && expression.op !== 'Literal') sizeOf(value);
  return value;
}

export function isTrue(expression: Expression, environment: Environment): boolean {
  return asCondition(evaluate(expression, environment));
}

function asCondition(value: Json): boolean {
  if (typeof value === 'boolean') return value;
  throw new FailureError('bad_expression', `A condition must be true or false, but it is ${describeValue(value)}.`);
}

function visit(expression: Expression, evaluation: Evaluation): Json {
  const { environment } = evaluation;
  if (++evaluation.visited > environment.maxNodes) {
    const message = `The expression has more than ${environment.maxNodes} nodes, the ExpressionSize ceiling.`;
    throw new FailureError('expression_size', message);
  }
  const inner = (part: Expression): Json => visit(part, evaluation);
  switch (expression.op) {
    case 'Literal':
      return expression.value;
    case 'List':
      return expression.items.map(inner);
    case 'Map':
      return Object.fromEntries(
        expression.entries
          .map(([key, part]): [string, Json] => [key, inner(part)])
          .filter(([key, value]) => value !== null || !expression.sparse?.includes(key)),
      );
    case 'Field': {
      const { from, name } = expression;
      const root = from === 'step' ? environment.step(name)?.output : environment.variable(name);
      return follow(root ?? null, expression, []);
    }
    case 'Result': {
      const result = environment.step(expression.step);
      return result ? { output: result.output, status: result.status } : null;
    }
    case 'Text':
      return joinText(expression.parts.map(inner), '');
    case 'Liquid': {
      // The compiler made the scope, so it does not count against the author's expression.
      const scope = visit(expression.scope, { environment, visited: 0 });
      if (!isObject(scope)) return refuse('A template', 'a map of variables', scope);
      const warn = (message: string): void => environment.warn(message);
      return renderLiquid(expression.source, scope, { condition: expression.condition, warn });
    }
    case 'Apply':
      return apply(expression.name, inner(expression.input));
    case 'And':
      return operands(expression, inner).every((next) => asCondition(next()));
    case 'Or':
      return operands(expression, inner).some((next) => asCondition(next()));
    case 'Coalesce':
      return operands(expression, inner).reduce<Json>((found, next) => found ?? next(), null);
    case 'If': {
      const [condition, yes, no] = operands(expression, inner);
      if (!condition || !yes || !no) throw new FailureError('bad_expression', 'If takes [condition, then, else].');
      return asCondition(condition()) ? yes() : no();
    }
    default:
      return operators[expression.op](inner(expression.operand), expression.op);
  }
}

/** Operands written as a list are evaluated only when asked for. */
function operands(
  { op, operand }: { op: string; operand: Expression },
  inner: (part: Expression) => Json,
): (() => Json)[] {
  if (operand.op === 'List') return operand.items.map((item) => () => inner(item));
  return asList(inner(operand), op).map((value) => () => value);
}

function follow(value: Json, field: Field, taken: Segment[]): Json {
  const segment = field.path[taken.length];
  if (segment === undefined) return value;
  if (typeof segment === 'object' && Array.isArray(value)) {
    spend((value.length * field.path.length) / 4);
    return value.map((item, index) => follow(item, field, [...taken, index]));
  }
  let next: Json | undefined;
  if (typeof segment === 'number' && Array.isArray(value)) next = value.at(segment);
  if (typeof segment === 'string' && isObject(value)) next = own(value, segment);
  if (next !== undefined) return follow(next, field, [...taken, segment]);
  if (field.optional) return null;
  const reason = `${formatPath(field.name, taken)} ${contentsOf(value)}`;
  throw new FailureError('bad_expression', `${formatPath(field.name, field.path)} leads nowhere: ${reason}.`);
}

function contentsOf(value: Json): string {
  if (Array.isArray(value)) return `is a list of ${value.length} ${value.length === 1 ? 'item' : 'items'}`;
  if (!isObject(value)) return `is ${describeValue(value)}`;
  const fields = Object.keys(value);
  return fields.length ? `has the fields ${listFields(fields)}` : 'has no fields';
}
