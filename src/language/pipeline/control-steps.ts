import { type Expression, literal, variable } from '../../plan/expression.ts';
import { isTemplate } from '../../plan/is-template.ts';
import { asText } from '../../plan/json.ts';
import { pathText } from '../../plan/liquid-engine.ts';
import type { Choose, Node } from '../../plan/node.ts';
import { block, choose, feed, map, operate, value } from '../build.ts';
import { asShape, describeTypes, eitherShape, listShape, mapShape, mayBe, type Shape, typesOf } from '../shape.ts';
import type { YamlNode } from '../yaml-node.ts';
import { compileReview } from './review-step.ts';
import type { CompiledList, CompiledStep, KnownStep, Site, Typed, WrittenStep } from './site.ts';
import type { ControlName } from './step-types.ts';
import { reservedRoots } from './template-scope.ts';
import { compileCondition, compileTrimmed, compileValue } from './templates.ts';

const defaultMapConcurrency = 5;
const defaultStatusCode = 422;

export const controlCompilers: Record<ControlName, (step: WrittenStep, site: Site) => CompiledStep> = {
  'control.if': compileIf,
  'control.switch': compileSwitch,
  'control.foreach': compileLoop,
  'control.parallel_map': compileLoop,
  'control.parallel': compileParallel,
  'control.wait': compileWait,
  'control.fail': compileFail,
  'control.human_review': compileReview,
};

function compileIf({ node }: WrittenStep, site: Site): CompiledStep {
  const when = compileCondition(node.get('condition') ?? node, site);
  const [yes, no] = [site.compileList(node.get('then'), site), site.compileList(node.get('else'), site)];
  const arm = (list: CompiledList, condition: boolean): Node =>
    armOf(list, { condition: literal(condition), branch: literal(condition ? 'then' : 'else') });
  return branching(choose(when, arm(yes, true), arm(no, false)), [yes, no], 'condition');
}

function compileSwitch({ node }: WrittenStep, site: Site): CompiledStep {
  const on = node.get('on');
  const input = on ? compileTrimmed(on, site).expression : literal(null);
  const seen = new Set<string>();
  const cases = (node.get('cases')?.items ?? []).map((entry) => {
    const matched = entry.get('when')?.value ?? null;
    const text = asText(matched);
    if (seen.has(text)) {
      site.diagnostics.warning(
        entry.at(['when']),
        'unreachable',
        `An earlier case matches ${text}, so this one never runs.`,
      );
    }
    seen.add(text);
    const list = site.compileList(entry.get('steps'), site);
    const when = operate('Equals', feed, literal(text));
    return { list, when, node: armOf(list, { matched: literal(matched), branch: literal('case') }) };
  });
  const fallback = site.compileList(node.get('default'), site);
  const chosen: Choose = {
    kind: 'choose',
    cases: cases.map(({ when, node }) => ({ when, node })),
    otherwise: armOf(fallback, { matched: literal(null), branch: literal(node.get('default') ? 'default' : 'none') }),
  };
  const compared = block(value({ op: 'Apply', name: 'switch.text', input }), chosen);
  return branching(compared, [...cases.map(({ list }) => list), fallback], 'matched');
}

function armOf({ graph, steps }: CompiledList, fields: Record<string, Expression>): Node {
  const last = steps.at(-1);
  return block(graph, value(map({ ...fields, result: last ? outputOf(last) : literal(null) })));
}

function branching(node: Node, lists: CompiledList[], chosen: string): CompiledStep {
  const results = lists.flatMap(({ steps }) => steps.slice(-1)).map(({ shape }) => shape);
  return {
    node,
    shape: shapeOf({ [chosen]: undefined, branch: { type: 'string' }, result: eitherShape(results) }),
    barrier: lists.some(({ barrier }) => barrier),
    leaked: lists.flatMap(({ readable }) => readable),
  };
}

function compileLoop({ name, type, node }: WrittenStep, site: Site): CompiledStep {
  const serial = type === 'control.foreach';
  const items = computed(node.get('items'), { label: 'items', type: 'array' }, site);
  const [item, index] = [`$item:${name}`, `$index:${name}`];
  const variables = new Map(site.variables);
  const element: Typed = { expression: variable(item), shape: asShape(items.shape?.items) };
  const position: Typed = { expression: variable(index), shape: { type: 'integer' } };
  variables.set('item', element).set('index', position);
  for (const [key, bound] of [['indexAs', position] as const, ['as', element] as const]) {
    const alias = loopName(node, key, site);
    if (alias) variables.set(alias, bound);
  }

  const body = site.compileList(node.get('steps'), { ...site, variables, concurrent: site.concurrent || !serial });
  const kept = body.steps.slice(-1);
  if (!serial) for (const step of kept) hide(step, [name, 'output', 'items', 0], site);
  const each: Node = {
    kind: 'each',
    items: items.expression,
    item: [item],
    index: [index],
    concurrency: serial
      ? 1
      : Math.min(node.get('concurrency')?.number ?? defaultMapConcurrency, site.ceilings.Concurrency),
    body: block(body.graph, value(outputsOf(kept))),
    ...(serial && { leaks: true }),
  };
  const count: Expression = { op: 'Length', operand: feed };
  const integer = { type: 'integer' };
  return {
    node: block(each, value(map({ items: feed, count, totalIterations: count }))),
    shape: shapeOf({ items: listShape(shapesOf(kept)), count: integer, totalIterations: integer }),
    vacant: { op: 'IsEmpty', operand: variable('Feed', 'items') },
    barrier: body.barrier,
    leaked: serial ? body.readable : [],
  };
}

function loopName(loop: YamlNode, key: 'as' | 'indexAs', { diagnostics }: Site): string | undefined {
  const node = loop.get(key);
  if (node?.text === undefined) return undefined;
  const taken = key === 'indexAs' ? [...reservedRoots, loop.get('as')?.text] : reservedRoots;
  if (taken.includes(node.text)) {
    diagnostics.error(node, 'invalid_name', `The name ${node.text} is taken.`, 'Choose another.');
  } else if (!/^[\p{L}_][\p{L}\d_-]*$/u.test(node.text)) {
    diagnostics.error(node, 'invalid_name', `${key} must be a plain name.`, 'Use letters, digits, _ and -.');
  }
  return node.text;
}

function compileParallel({ name, node }: WrittenStep, site: Site): CompiledStep {
  const branches = new Map<string, CompiledList>();
  for (const branch of node.get('branches')?.items ?? []) {
    const key = branch.get('name')?.text ?? '';
    if (key && branches.has(key)) {
      site.diagnostics.error(branch.at(['name']), 'duplicate_name', `Two branches are named ${key}.`, 'Rename one.');
    }
    const list = site.compileList(branch.get('steps'), { ...site, concurrent: true });
    for (const step of list.steps) hide(step, [name, 'output', key], site);
    branches.set(key, list);
  }
  const members = Array.from(branches, ([key, { graph, steps }]) => ({
    key,
    node: block(graph, value(outputsOf(steps))),
    after: [],
  }));
  return {
    node: { kind: 'graph', members, concurrency: Math.min(members.length, site.ceilings.Concurrency) },
    shape: mapShape(Array.from(branches, ([key, { steps }]) => [key, shapesOf(steps)])),
    barrier: [...branches.values()].some(({ barrier }) => barrier),
  };
}

function compileWait({ node }: WrittenStep, site: Site): CompiledStep {
  const { expression } = computed(node.get('duration'), { label: 'duration', type: 'number' }, site);
  return {
    node: block(value(expression), { kind: 'sleep', ms: feed }, value(map({ waited: feed }))),
    shape: shapeOf({ waited: { type: 'number' } }),
    barrier: true,
  };
}

function compileFail({ node }: WrittenStep, site: Site): CompiledStep {
  const [text, condition] = [node.get('message'), node.get('condition')];
  const message: Expression = { op: 'Text', parts: text ? [compileValue(text, site).expression] : [] };
  return {
    node: { kind: 'fail', message, status: node.get('statusCode')?.number ?? defaultStatusCode },
    when: condition && compileCondition(condition, site),
    barrier: true,
  };
}

/** A setting that is a value of `type`, or a template that gives one. */
function computed(node: YamlNode | undefined, { label, type }: { label: string; type: string }, site: Site): Typed {
  if (!node) return { expression: literal(null) };
  const typed = compileTrimmed(node, site);
  const wanted = `${label} must be ${describeTypes([type])}`;
  if (node.text !== undefined && !isTemplate(node.value)) {
    const fix = /^(input|steps)\./.test(node.text) ? `Write '{{ ${node.text} }}'.` : undefined;
    site.diagnostics.error(node, 'wrong_type', `${wanted}, or a template that gives one.`, fix);
  } else if (node.text !== undefined && !mayBe(typed.shape, [type])) {
    site.diagnostics.error(node, 'wrong_type', `${wanted}, but this is ${describeTypes(typesOf(typed.shape) ?? [])}.`);
  }
  return typed;
}

/** Notes how a step of an isolated list is read from outside it. */
function hide({ name }: KnownStep, path: (string | number)[], site: Site): void {
  site.passed.set(name, { via: pathText(['steps', ...path, name]) });
}

function outputOf({ name }: KnownStep): Expression {
  return { op: 'Field', from: 'step', name, path: [] };
}

function outputsOf(steps: KnownStep[]): Expression {
  return { op: 'Map', entries: steps.map((step) => [step.name, outputOf(step)]) };
}

function shapesOf(steps: KnownStep[]): Shape {
  return mapShape(steps.map(({ name, shape }) => [name, shape]));
}

function shapeOf(fields: Record<string, Shape>): Shape {
  return mapShape(Object.entries(fields));
}
