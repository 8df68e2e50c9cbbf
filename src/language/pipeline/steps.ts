import { type Expression, literal } from '../../plan/expression.ts';
import type { Node, Step } from '../../plan/node.ts';
import { operate, value } from '../build.ts';
import type { YamlNode } from '../yaml-node.ts';
import { compileBuiltin } from './builtin-step.ts';
import { checkStep } from './check-step.ts';
import { controlCompilers } from './control-steps.ts';
import { compileInvoke } from './invoke-step.ts';
import { Level } from './level.ts';
import { findCycles, sortMembers, waitLists } from './order.ts';
import { attemptsOf } from './retry.ts';
import { warnInert } from './settings.ts';
import type { CompiledList, CompiledStep, KnownStep, Site, WrittenStep } from './site.ts';
import { builtinTypes, controlTypeOf, isControl } from './step-types.ts';
import { reportUnreadable } from './template-scope.ts';
import { compileCondition } from './templates.ts';
import { settingsSchema } from './workflow-schema.ts';

const nothing: CompiledStep = { node: value(literal(null)) };

/** The lists of steps that a step holds, whatever its type. */
function listsIn(step: YamlNode): (YamlNode | undefined)[] {
  const entries = ['cases', 'branches'].flatMap((key) => step.get(key)?.items ?? []);
  return [
    ...['then', 'else', 'steps'].map((key) => step.get(key)),
    ...entries.map((entry) => entry.get('steps')),
    step.get('default'),
  ];
}

/** Every step of a list and of the lists inside it. */
export function allSteps(list: YamlNode | undefined): YamlNode[] {
  return (list?.items ?? []).flatMap((step) => [step, ...listsIn(step).flatMap(allSteps)]);
}

/** Compiles a list to a graph that gives the same result, and the same side effects, as running it in order. */
export function compileList(list: YamlNode | undefined, outer: Site): CompiledList {
  const items = list?.items ?? [];
  const names = items.map((item) => item.get('name')?.text);
  const level = new Level(names, outer.level);
  const site = { ...outer, level };
  const steps: KnownStep[] = [];
  const members = items.map((node, position) => {
    level.beginMember();
    const step = { name: names[position] ?? '', type: node.get('type')?.text ?? '', node };
    const compiled = compileStep(step, site);
    const known = { name: step.name, type: step.type, shape: compiled.shape, settings: node.get('with')?.map };
    for (const readable of [...(compiled.leaked ?? []), known]) level.reveal(readable);
    site.passed.set(step.name, {});
    steps.push(known);
    return compiled;
  });

  const order = sortMembers(level.needs);
  for (const cycle of findCycles(level.needs, order)) {
    const [first = 0] = cycle;
    const message = `These steps wait for each other: ${[...cycle, first].map((member) => names[member]).join(' → ')}.`;
    site.diagnostics.error(items[first] ?? site.root, 'cycle', message, 'Remove one of the dependencies.');
  }
  const after = waitLists(order, level.needs, (member) => members[member]?.barrier === true);
  return {
    graph: {
      kind: 'graph',
      members: order.map((member, place) => ({
        key: names[member] ?? '',
        node: (members[member] ?? nothing).node,
        after: after[place] ?? [],
      })),
      concurrency:
        site.root.get('settings')?.get('concurrency')?.number ?? settingsSchema.properties.concurrency.default,
      ordered: true,
    },
    steps,
    readable: level.ownSteps,
    barrier: members.some(({ barrier }) => barrier),
  };
}

function compileStep(written: WrittenStep, site: Site): CompiledStep {
  const { name, type, node } = written;
  if (!checkStep(written, site)) {
    // Its inner steps are still checked, and can be read, so that one mistake does not bring on others.
    return { ...nothing, leaked: listsIn(node).flatMap((list) => (list ? compileList(list, site).readable : [])) };
  }
  for (const entry of node.get('dependsOn')?.items ?? []) {
    if (entry.text === undefined || site.level.read(entry.text) || site.level.awaitLater(entry.text)) continue;
    reportUnreadable(entry.text, entry, site);
  }
  const condition = node.get('if');
  const guard = condition && compileCondition(condition, site);
  const compiled = compileType(written, {
    ...site,
    deadline: (isContainer(type) && node.get('timeout')) || site.deadline,
  });
  const conditions = [guard, compiled.when].filter((one) => one !== undefined);
  const when = conditions.length > 1 ? operate('And', ...conditions) : conditions[0];
  const description = node.get('description')?.text;
  const attempts = isContainer(type) ? undefined : attemptsOf(written, site);
  const step: Step = {
    name,
    type,
    ...(description && { description }),
    ...(when && { when }),
    ...(compiled.vacant && { vacant: compiled.vacant }),
    ...(attempts && { attempts }),
  };
  return { ...compiled, node: { ...timed(written, compiled.node, site), step } };
}

function compileType(step: WrittenStep, site: Site): CompiledStep {
  if (isControl(step.type)) return controlCompilers[step.type](step, site);
  if (step.type === 'action.invoke-workflow') return compileInvoke(step, site);
  const builtin = builtinTypes.get(step.type);
  return builtin ? compileBuiltin(step, builtin, site) : nothing;
}

/** Gives `timeout` its effect on a step that runs other steps. A call, a child and a review keep their own. */
function timed({ type, node }: WrittenStep, body: Node, { diagnostics }: Site): Node {
  const timeout = node.get('timeout');
  if (type === 'control.wait') warnInert(timeout, `timeout does nothing on ${type}.`, diagnostics);
  if (!timeout?.number || !(isContainer(type) || (body.kind === 'invoke' && !body.child))) return body;
  const failure: Expression = { op: 'Apply', name: 'step.timeout', input: literal(timeout.number) };
  return { kind: 'scope', budget: { Duration: timeout.number }, policy: { kind: 'Return', value: failure }, body };
}

function isContainer(type: string): boolean {
  return controlTypeOf(type)?.container === true;
}
