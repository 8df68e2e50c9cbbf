import { openConversation } from '../../plan/conversation.ts';
import { type Json, type JsonObject, own } from '../../plan/json.ts';
import type { AgentOperation } from '../../plan/operation.ts';
import type { Plan } from '../../plan/plan.ts';
import { runError } from '../../plan/run.ts';
import { conform, describeProblems } from '../../plan/schema.ts';
import { bareName } from '../../plan/workflow-ref.ts';
import { remote } from '../activities.ts';
import { type Context, inRegion, part } from '../context.ts';
import { ceilingReached } from '../exhaustion.ts';
import { stateOf } from '../frame.ts';
import { chargeCall } from '../ledger.ts';
import { failed, Stop, toStop } from '../stop.ts';
import { attempt } from './attempts.ts';

/** The plan that a reference names: the one that the run pinned, or else the latest, which the turn then keeps. */
export async function calleeOf({ turn }: Context, ref: string): Promise<Plan> {
  const { opening, loaded } = turn.state;
  const name = bareName(ref);
  const known = own(opening.plans, name) ?? loaded[`ref ${name}`];
  if (known) return known;
  const plan = await turn.shared(`ref ${name}`, async () => {
    const answer = await remote({ summary: name.slice(0, 100) }).loadWorkflow(name);
    if ('failure' in answer) throw new Stop({ kind: 'failed' }, answer.failure);
    return answer.plan;
  });
  loaded[`ref ${name}`] = plan;
  return plan;
}

export function openingSchema({ triggers }: Plan): JsonObject | undefined {
  const trigger = triggers.find(({ kind }) => kind === 'New');
  return trigger?.kind === 'New' ? trigger.schema : undefined;
}

/** `value` with the schema's defaults, or a failure that names what is wrong with it. */
export function checked(schema: JsonObject | undefined, value: Json, code: string, subject: string): Json {
  if (!schema) return value;
  const result = conform(schema, value);
  if (result.problems.length) throw failed(code, `${subject} is not valid: ${describeProblems(result.problems)}.`);
  return result.value;
}

export function checkedOutput({ outputSchema, name }: Plan, output: Json): Json {
  return checked(outputSchema, output, 'invalid_output', `The output of ${name}`);
}

/** Runs another workflow in place: its own conversation and names, and its caller's budgets. */
export function callWorkflow(context: Context, plan: Plan, given: Json, operation: string = plan.name): Promise<Json> {
  if (plan.access === 'disabled') throw failed('workflow_disabled', `The workflow ${plan.name} is disabled.`);
  const input = checked(openingSchema(plan), given, 'invalid_input', `The input of ${plan.name}`);
  return descend(context, { operation, input }, async (inner) => {
    inner.frame.conversation ??= openConversation();
    const { conversation } = inner.frame;
    const names = { names: inner.names.names };
    const callee = { ...inner, plan, trigger: input, within: plan.name, names, conversation };
    return checkedOutput(plan, await context.run(plan.body, part(callee, 0)));
  });
}

/** Gives an agent its task, in a conversation and a region of its own. */
export function callAgent(context: Context, agent: AgentOperation, input: Json, thread?: string): Promise<Json> {
  return descend(context, { operation: agent.name, input }, (inner) => {
    const { frame, threads } = inner;
    const kept = thread !== undefined && threads ? threads : undefined;
    const conversation = (kept ? kept[`thread ${thread}`] : frame.conversation) ?? openConversation();
    if (kept) kept[`thread ${thread}`] = conversation;
    else frame.conversation = conversation;
    return context.run(agent.body, part(inRegion({ ...inner, conversation }), 0));
  });
}

/** Each try is one call, and goes on from where the try before it failed. */
function descend(
  context: Context,
  made: { operation: string; input: Json },
  work: (inner: Context) => Promise<Json>,
): Promise<Json> {
  const { turn, frame, step, address } = context;
  const { Depth } = turn.ceilings;
  if (context.depth >= Depth) throw ceilingReached(context, 'Depth', Depth, context.depth + 1);
  const state = stateOf<{ tries: number; startedAt?: number }>(frame, () => ({ tries: 0 }));

  return attempt(context, async () => {
    if (state.startedAt === undefined) {
      await chargeCall(context);
      state.tries++;
      state.startedAt = Date.now();
    }
    const { tries, startedAt } = state;
    const call = (): typeof made & { call: string; attempt: number; ms: number } => ({
      ...made,
      call: `${turn.state.opening.turn}:${address}:${tries}`,
      attempt: tries,
      ms: Date.now() - startedAt,
    });
    const inner = part(context, 0, made.input);
    inner.frame.names ??= {};
    const names = { names: inner.frame.names, outer: context.names };
    // The step's attempts and policy are for the whole of this call, not for the calls inside it.
    const bare = step && { name: step.name, frame: step.frame, address: step.address };
    try {
      const output = await work({ ...inner, base: address, names, step: bare, depth: context.depth + 1 });
      turn.recorder.emit(context, { type: 'call.completed', ...call() });
      return output;
    } catch (error) {
      const stop = toStop(error);
      if (stop.reason.kind !== 'failed') throw stop;
      state.startedAt = undefined;
      turn.recorder.emit(context, { type: 'call.failed', ...call(), error: runError(stop.failure) });
      throw stop;
    }
  });
}
