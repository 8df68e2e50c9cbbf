import { type Expression, literal, type Operator } from '../../plan/expression.ts';
import { messageOf } from '../../plan/failure.ts';
import { isObject, type Json } from '../../plan/json.ts';
import { compilePattern } from '../../plan/pattern.ts';
import { suggest } from '../../plan/suggest.ts';
import { text } from '../build.ts';
import { describeTypes, eitherShape, listShape, mapShape, mayBe, type Shape, typeOfValue, typesOf } from '../shape.ts';
import type { YamlNode } from '../yaml-node.ts';
import { compileField, isReadablePath, unknown } from './field.ts';
import { operationOf, reportMisspeltOperator } from './misspelt-operator.ts';
import { isOperator, operatorNames, operatorSchemas } from './operator-schemas.ts';
import type { ExpressionSite, Typed } from './site.ts';
import { compileTemplate, looksLikeTemplate } from './template.ts';

/** `Instructions`, `Bind` and `Question` are compiled at each use, so a plan can outgrow its file. */
const maxPlanSize = 16 * 1024 * 1024;

/** For each node that is not plain data, the shape of what it gives. */
const computed = new WeakMap<YamlNode, Typed>();

export function computedBy(node: YamlNode): Typed | undefined {
  return computed.get(node);
}

export function compileExpression(node: YamlNode, site: ExpressionSite): Typed {
  return bounded(node, site, () => compile(node, site));
}

/** An expression that must give one of `types`. `label` names it in a message. */
export function compileTyped(node: YamlNode, site: ExpressionSite, label: string, ...types: string[]): Typed {
  const typed = compileExpression(node, site);
  expectType(node, typed.shape, { label, types }, site);
  return typed;
}

export function compileCondition(node: YamlNode | undefined, site: ExpressionSite): Expression | undefined {
  return node && compileTyped(node, site, 'A condition', 'boolean').expression;
}

/** A template, or an expression whose value is kept as it is. */
export function compileTask(node: YamlNode, site: ExpressionSite): Expression {
  if (node.text === undefined) return compileExpression(node, site).expression;
  return bounded(node, site, () => ({ expression: compileTemplate(node, site), shape: undefined })).expression;
}

/** A template, or an expression whose value is written as text. */
export function compileText(node: YamlNode | undefined, site: ExpressionSite): Expression | undefined {
  const expression = node && compileTask(node, site);
  return expression && node.text === undefined ? text(expression) : expression;
}

/** A map whose keys are fields, never operators. A field that a schema marks optional is left out when it is null. */
export function compileMapping(node: YamlNode, site: ExpressionSite): Typed {
  return bounded(node, site, () => compileMap(node, site, true));
}

export function shapeOfValue(value: Json): Shape {
  if (Array.isArray(value)) return listShape(eitherShape(value.map(shapeOfValue)));
  if (isObject(value)) return mapShape(Object.entries(value).map(([key, member]) => [key, shapeOfValue(member)]));
  return { type: typeOfValue(value) };
}

function bounded(node: YamlNode, site: ExpressionSite, build: () => Typed): Typed {
  const { file, diagnostics } = site;
  if (file.size > maxPlanSize) return unknown;
  file.size += JSON.stringify(node.value).length;
  if (file.size > maxPlanSize) {
    diagnostics.error(node, 'file_too_large', 'With this repeated at each use, the workflow is larger than 16 MB.');
  }
  const typed = build();
  const [nodes, most] = [countNodes(typed.expression), file.ceilings.ExpressionSize];
  if (nodes > most) {
    const message = `This expression has ${nodes} nodes, above the ExpressionSize ceiling of ${most}.`;
    diagnostics.error(node, 'above_ceiling', message, 'Split it up, or raise the ceiling in stepwell.yaml.');
  }
  return typed;
}

export function partsOf(expression: Expression): Expression[] {
  if ('operand' in expression) return [expression.operand];
  if (expression.op === 'Map') return expression.entries.map(([, part]) => part);
  if (expression.op === 'List') return expression.items;
  return expression.op === 'Text' ? expression.parts : [];
}

function countNodes(expression: Expression): number {
  return partsOf(expression).reduce((sum, part) => sum + countNodes(part), 1);
}

function compile(node: YamlNode, site: ExpressionSite): Typed {
  const operation = operationOf(node);
  if (operation || reportMisspeltOperator(node, site)) {
    const typed = operation ? compileOperation(...operation, site) : unknown;
    computed.set(node, typed);
    return typed;
  }
  if (node.map) return compileMap(node, site, false);
  if (Array.isArray(node.value)) {
    const items = node.items.map((item) => compile(item, site));
    const expressions = items.map((item) => item.expression);
    const values = constants(expressions);
    const shape = listShape(eitherShape(items.map((item) => item.shape)));
    return { expression: values ? literal(values) : { op: 'List', items: expressions }, shape };
  }
  if (node.text && looksLikeTemplate(node.text, site)) {
    const fix = 'Write { Text: "…" } to insert the field, or { Literal: "…" } to keep the braces.';
    site.diagnostics.warning(
      node,
      'plain_text',
      'In an expression, text stands for itself, so {{ }} inserts nothing.',
      fix,
    );
  }
  return { expression: literal(node.value), shape: shapeOfValue(node.value) };
}

/** Plain data counts as one node, however large. */
function constants(expressions: Expression[]): Json[] | undefined {
  return expressions.every((one) => one.op === 'Literal') ? expressions.map((one) => one.value) : undefined;
}

function compileMap(node: YamlNode, site: ExpressionSite, isInput: boolean, nested = false): Typed {
  const members = node.entries.map(([key, member]): [string, Typed] => [
    key,
    isInput && isPlainMap(member, site) ? compileMap(member, site, true, true) : compile(member, site),
  ]);
  const entries = members.map(([key, member]): [string, Expression] => [key, member.expression]);
  const sparse = entries.filter(([, part]) => isInput && part.op === 'Field' && part.optional).map(([key]) => key);
  const shape = mapShape(members.map(([key, member]) => [key, member.shape]));
  const values = isInput && !nested ? undefined : constants(entries.map(([, part]) => part));
  if (values)
    return { expression: literal(Object.fromEntries(entries.map(([key], i) => [key, values[i] ?? null]))), shape };
  return { expression: { op: 'Map', entries, ...(sparse.length > 0 && { sparse }) }, shape };
}

function isPlainMap(node: YamlNode, site: ExpressionSite): boolean {
  return node.map !== undefined && !operationOf(node) && !reportMisspeltOperator(node, site);
}

function compileOperation(name: string, operand: YamlNode, site: ExpressionSite): Typed {
  if (isOperator(name)) return compileOperator(name, operand, site);
  if (name === 'Literal') return { expression: literal(operand.value), shape: shapeOfValue(operand.value) };
  if (name === 'Text') {
    const expression =
      operand.text === undefined ? text(compile(operand, site).expression) : compileTemplate(operand, site);
    return { expression, shape: { type: 'string' } };
  }
  if (name === 'Field' && operand.text !== undefined) return compileField(operand.text, operand, site);
  if (name === 'Object' && operand.map) return compileMap(operand, site, false);
  return wrongOperands(name, name === 'Field' ? 'a path, such as Trigger.Prompt' : 'a map', operand, site);
}

function wrongOperands(name: string, wanted: string, operand: YamlNode, site: ExpressionSite): Typed {
  const fix = `For a map with the key ${name}, write { Object: { ${name}: … } }.`;
  site.diagnostics.error(operand, 'bad_operands', `${name} takes ${wanted}.`, fix);
  return unknown;
}

function compileOperator(op: Operator, operand: YamlNode, site: ExpressionSite): Typed {
  const { operands, takes = [], gives, lenient } = operatorSchemas[op];
  const compileOperand = (node: YamlNode, index: number): Typed => {
    const { expression, shape } = compile(node, site);
    const types = takes[Math.min(index, takes.length - 1)];
    if (types) expectType(node, shape, { label: `This operand of ${op}`, types }, site);
    return { expression: lenient && expression.op === 'Field' ? { ...expression, optional: true } : expression, shape };
  };
  const shape = gives && { type: gives };
  if (operands === 'one') {
    // `Not: [x]` is a likelier slip than the negation of a list.
    const [wrapped] = op === 'Not' && operand.items.length === 1 ? operand.items : [];
    return { expression: { op, operand: compileOperand(wrapped ?? operand, 0).expression }, shape };
  }
  if (operands === 'list' && operand.map) {
    const { expression, shape: given } = compile(operand, site);
    expectType(operand, given, { label: `The operand of ${op}`, types: ['array'] }, site);
    return { expression: { op, operand: expression }, shape };
  }
  const items = operand.items.map(compileOperand);
  if (!Array.isArray(operand.value) || (operands !== 'list' && items.length !== operands)) {
    const wanted = { list: 'a list', 2: 'a list of two values', 3: '[condition, then, else]' }[operands];
    return wrongOperands(op, wanted, operand, site);
  }
  if (op === 'Matches') checkPattern(operand.at([1]), site);
  const choices = op === 'If' ? items.slice(1) : op === 'Coalesce' ? items : [];
  const expression = { op, operand: { op: 'List' as const, items: items.map((item) => item.expression) } };
  return { expression, shape: shape ?? eitherShape(choices.map((choice) => choice.shape)) };
}

function checkPattern(node: YamlNode, { diagnostics }: ExpressionSite): void {
  try {
    if (node.text !== undefined) compilePattern(node.text);
  } catch (error) {
    diagnostics.error(
      node,
      'bad_pattern',
      messageOf(error),
      'Patterns have RE2 syntax, with no backreferences or lookahead.',
    );
  }
}

function expectType(
  node: YamlNode,
  shape: Shape,
  { label, types }: { label: string; types: string[] },
  site: ExpressionSite,
): void {
  if (mayBe(shape, types)) return;
  const [only, another] = node.entries;
  if (only && !another && !computed.has(node)) {
    site.diagnostics.error(
      only[1].key,
      'unknown_operator',
      `${only[0]} is not an operator.`,
      suggest(only[0], operatorNames),
    );
    return;
  }
  let fix: string | undefined;
  if (node.text && isReadablePath(node.text, site))
    fix = `Write { Field: ${node.text.includes('[') ? JSON.stringify(node.text) : node.text} }.`;
  else if (types.includes('boolean'))
    fix = another
      ? 'Join several conditions with And or Or.'
      : 'Test the value with an operator, such as Equals or IsEmpty.';
  const message = `${label} must be ${describeTypes(types)}, but it is ${describeTypes(typesOf(shape) ?? [])}.`;
  site.diagnostics.error(node, 'wrong_type', message, fix);
}
