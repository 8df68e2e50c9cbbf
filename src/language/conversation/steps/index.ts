import type { Node, Step } from '../../../plan/node.ts';
import { block } from '../../build.ts';
import { eitherShape, type Shape } from '../../shape.ts';
import type { YamlNode } from '../../yaml-node.ts';
import { claimName, readEntry } from '../entry.ts';
import { compileCondition } from '../expression.ts';
import { reservedNames } from '../field.ts';
import { policyKind, readLimit, readPolicy } from '../limits.ts';
import type { Compiled, Site } from '../site.ts';
import { type StepKind, stepSchemas } from '../step-schemas.ts';
import { branch } from './branch.ts';
import { callsOf } from './calls.ts';
import { debate } from './debate.ts';
import { forEach } from './for-each.ts';
import { guard } from './guard.ts';
import { exit, loop } from './loops.ts';
import { deliverResults, executeModelToolCall, modelCall } from './model.ts';
import { refineLoop } from './refine-loop.ts';
import { scope } from './scope.ts';
import type { CompileStep, StepEntry } from './step.ts';
import { supervise } from './supervise.ts';
import { wait } from './wait.ts';

const kinds: Record<StepKind, CompileStep> = {
  ModelCall: modelCall,
  ExecuteTool: callsOf('Tool'),
  ExecuteModelToolCall: executeModelToolCall,
  DeliverResults: deliverResults,
  Branch: branch,
  ForEach: forEach,
  Wait: wait,
  WorkflowCall: callsOf('Workflow'),
  Repeat: loop,
  While: loop,
  Exit: exit,
  Guard: guard,
  RefineLoop: refineLoop,
  AgentCall: callsOf('Agent'),
  Supervise: supervise,
  Debate: debate,
  Scope: scope,
};

const stepList = { noun: 'step', schemas: stepSchemas, except: ['Attempts', 'OnExhausted'] };

/** Compiles steps in order. Their names join the innermost name scope of `site`. */
export function compileSteps(items: readonly YamlNode[], site: Site): Compiled {
  const { Depth } = site.file.ceilings;
  if (items[0] && site.depth >= Depth) {
    const message = `Steps are nested deeper than the Depth ceiling of ${Depth}.`;
    site.diagnostics.error(items[0], 'above_ceiling', message, 'Flatten them, or raise the ceiling in stepwell.yaml.');
    return { node: block(), shape: undefined };
  }
  const nodes: Node[] = [];
  let here: Site = { ...site, depth: site.depth + 1 };
  for (const item of items) {
    if (site.diagnostics.isFull) break;
    const entry = readEntry(item, stepList, site.diagnostics);
    if (!entry) {
      // Its name still counts, so that reading it is not reported as a second mistake.
      site.names[0].set(item.entries[0]?.[1].text ?? '', undefined);
      here = { ...here, feed: undefined };
      continue;
    }
    const { node, shape } = compileStep({ ...entry, policy: policyKind(item.get('OnExhausted')) }, here);
    nodes.push(node);
    const passesFeed = node.kind === 'say' || node.kind === 'exit';
    if (!passesFeed)
      here = { ...here, feed: node.step?.when ? eitherShape([here.feed, shape]) : shape, feedName: entry.name };
  }
  return { node: { kind: 'block', nodes }, shape: here.feed };
}

function compileStep(entry: StepEntry, site: Site): Compiled {
  const { kind, node: written } = entry;
  const { counts } = site.file;
  const number = (counts.get(kind) ?? 0) + 1;
  counts.set(kind, number);
  checkLimitsAccepted(entry, site);
  const when = compileCondition(written.get('When'), site);
  const { node, shape: usual } = kinds[kind](entry, site);
  const tries = readLimit(written, 'Attempts', 'Attempts', site);
  const exhausted = readPolicy(written.get('OnExhausted'), site);
  const step: Step = {
    name: entry.name ?? `${kind}#${number}`,
    type: kind,
    description: written.get('Description')?.text,
    when,
    attempts: tries === undefined ? undefined : { max: tries },
  };
  if (exhausted && node.kind === 'scope') node.policy = exhausted.policy;
  else step.policy = exhausted?.policy;

  let shape = usual;
  if (entry.policy === 'Return') shape = eitherShape([usual, exhausted?.shape]);
  if (entry.policy === 'BestEffort' && kind === 'Scope') shape = eitherShape([usual, undefined]);
  declareName(entry, shape, site);
  return { node: { ...node, step }, shape };
}

function declareName({ name, head }: StepEntry, shape: Shape, { file, names, variables, diagnostics }: Site): void {
  if (name === undefined) return;
  if (reservedNames.includes(name) || variables.has(name)) {
    diagnostics.error(
      head,
      'reserved_name',
      `${name} cannot name a step, since a path already starts with it.`,
      'Choose another name.',
    );
  } else claimName(file.steps, { name, noun: 'step', node: head }, diagnostics);
  names[0].set(name, shape);
}

function checkLimitsAccepted({ kind, node, policy }: StepEntry, { diagnostics }: Site): void {
  const { fields, policies } = stepSchemas[kind];
  const attempts = node.get('Attempts');
  if (attempts && !fields.Attempts) {
    diagnostics.error(
      attempts.key,
      'attempts_not_accepted',
      `${kind} takes no Attempts.`,
      'Put Attempts on the steps that make calls.',
    );
  }
  if (policy && !policies.includes(policy)) {
    const fix = policies.length ? `It accepts ${policies.join(' and ')}.` : 'It accepts no policy; remove OnExhausted.';
    diagnostics.error(node.at(['OnExhausted']), 'policy_not_accepted', `${kind} cannot honour ${policy}.`, fix);
  }
}
