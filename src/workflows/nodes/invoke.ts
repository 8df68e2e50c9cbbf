import { CancellationScope, getExternalWorkflowHandle, workflowInfo } from '@temporalio/workflow';
import type { FileInfo } from '../../plan/file.ts';
import { isObject, type Json } from '../../plan/json.ts';
import type { Invoke } from '../../plan/node.ts';
import type { Plan } from '../../plan/plan.ts';
import type { ChildResult } from '../../plan/turn.ts';
import { remote } from '../activities.ts';
import { calleeOf, callWorkflow, openingSchema } from '../calls/callee.ts';
import { type Context, part } from '../context.ts';
import { stateOf } from '../frame.ts';
import { chargeCall } from '../ledger.ts';
import { read, readText } from '../names.ts';
import { failed, Stop } from '../stop.ts';

interface InvokeState {
  ref: string;
  input: Json;
  files: FileInfo[];
  child?: { runId: string; deadline: number };
}

export async function runInvoke(node: Invoke, context: Context): Promise<Json> {
  const state = stateOf<InvokeState>(context.frame, () => ({
    ref: readText(node.workflow, context),
    input: read(node.input, context),
    files: [],
  }));
  const plan = await calleeOf(context, state.ref);
  refuseUndeclared(plan, state.input);
  if (node.child) return runChild(node.child, context, state, plan);
  const inner = part({ ...context, written: [...context.written, state.files] }, 0);
  return withFiles(await callWorkflow(inner, plan, state.input), state.files);
}

function refuseUndeclared(plan: Plan, input: Json): void {
  const declared = openingSchema(plan)?.properties;
  if (!isObject(declared) || !isObject(input)) return;
  const unknown = Object.keys(input).filter((key) => !Object.hasOwn(declared, key));
  if (!unknown.length) return;
  const known = Object.keys(declared).join(', ') || 'none';
  throw failed('invalid_input', `${plan.name} has no input ${unknown.join(', ')}. Its inputs are: ${known}.`);
}

function withFiles(output: Json, files: FileInfo[]): Json {
  return { ...(isObject(output) ? output : output === null ? {} : { result: output }), files };
}

async function runChild(
  how: NonNullable<Invoke['child']>,
  context: Context,
  state: InvokeState,
  plan: Plan,
): Promise<Json> {
  const { turn, address, ownStep, halt } = context;
  const { opening, inbox } = turn.state;
  const store = remote({ summary: context.step?.name });
  const { input } = state;
  const place = {
    runId: opening.run.id,
    turn: opening.turn,
    address,
    ownStep,
    workflow: plan.name,
    input,
    wait: how.wait,
  };
  const take = ({ output, files }: ChildResult): Json => {
    for (const list of context.written) list.push(...files);
    return how.wait ? withFiles(output, files) : output;
  };
  if (!state.child) {
    if (context.allowances.some(({ ceiling, declared }) => !ceiling && Object.keys(declared).length > 0)) {
      throw failed('child_under_budget', 'A child run would spend outside the budget around it. Invoke it inline.');
    }
    await chargeCall(context);
    const order = { ...place, caller: workflowInfo().workflowId, plan, tags: how.tags };
    // A cancel waits for the child's id, or the child would run on with nobody to stop it.
    const started = await turn.track(() => CancellationScope.nonCancellable(() => store.startChild(order)));
    if ('failure' in started) throw new Stop({ kind: 'failed' }, started.failure);
    if ('output' in started) return take(started);
    state.child = { runId: started.runId, deadline: started.hasEnded ? 0 : Date.now() + how.timeoutMs };
  }
  const { runId, deadline } = state.child;

  turn.state.children[runId] = true;
  turn.sleepers++;
  try {
    await turn.until(halt, () => inbox.endedChildren.includes(runId), deadline);
    const result = await turn.track(() => store.collectChild(place, runId));
    inbox.endedChildren = inbox.endedChildren.filter((id) => id !== runId);
    delete turn.state.children[runId];
    if (!result) await turn.track(() => cancelChildren([runId]));
    if (!result) throw failed('timeout', `The child run ${runId} did not end within ${how.timeoutMs} ms.`);
    if ('failure' in result) throw new Stop({ kind: 'failed' }, result.failure);
    return take(result);
  } finally {
    turn.sleepers--;
  }
}

/** A child may have ended already, which is as good. */
export async function cancelChildren(runIds: string[]): Promise<void> {
  await Promise.allSettled(runIds.map((runId) => getExternalWorkflowHandle(runId).cancel()));
}
