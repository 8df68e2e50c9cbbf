import { openConversation } from '../plan/conversation.ts';
import type { Failure } from '../plan/failure.ts';
import type { Json } from '../plan/json.ts';
import type { Hook } from '../plan/plan.ts';
import { type EndedStatus, runError } from '../plan/run.ts';
import type { Opening } from '../plan/turn.ts';
import { allowance, openAccount } from './account.ts';
import { retryTime } from './calls/attempts.ts';
import { checkedOutput } from './calls/callee.ts';
import { addressOfStep, type Context, part } from './context.ts';
import type { HookStart } from './hooks.ts';
import { holds, read } from './names.ts';
import { applyPolicy } from './nodes/scope.ts';
import { run } from './run.ts';
import { Halt, toStop } from './stop.ts';
import type { Inbox, Turn, TurnState } from './turn.ts';

export type Ending = { status: 'completed'; output: Json | undefined } | { status: EndedStatus; failure: Failure };

function hookOf({ opening, hook }: Pick<TurnState, 'opening' | 'hook'>): Hook | undefined {
  return hook && opening.plans[opening.workflow]?.hooks.find(({ name }) => name === hook.name);
}

export function initialState(opening: Opening, inbox: Inbox, hook?: HookStart): TurnState {
  const plan = opening.plans[opening.workflow];
  const budget = hook ? hookOf({ opening, hook })?.budget : plan?.limit?.budget;
  return {
    opening,
    hook,
    root: { conversation: hook?.conversation ?? openConversation(opening.conversation) },
    account: openAccount(budget ?? {}),
    clock: openAccount(plan?.singleAttempt ? {} : { Duration: opening.settings.ceilings.TurnDuration }),
    priced: false,
    partial: false,
    failedAttempts: 0,
    progressAt: Date.now(),
    waits: {},
    children: {},
    inbox,
    judged: 0,
    events: [],
    hooks: [],
    revision: 0,
    quick: { ...opening.quick },
    described: {},
    loaded: {},
  };
}

export function rootContext(turn: Turn): Context {
  const { state, plan, ceilings } = turn;
  const { root: frame, hook, opening } = state;
  const address = hook ? `hook:${addressOfStep('', hook.name + hook.occasion)}` : '';
  const limit = hook ? { budget: hookOf(state)?.budget, policy: undefined } : plan.limit;
  const rounds = { Rounds: ceilings.Rounds };
  frame.names ??= {};
  frame.conversation ??= openConversation();
  frame.region ??= openAccount(rounds);
  return {
    turn,
    run,
    frame,
    address,
    base: address,
    feed: hook ? hook.event : opening.input,
    plan,
    trigger: opening.input,
    within: hook && `hook ${hook.name}`,
    depth: 0,
    names: { names: frame.names },
    conversation: frame.conversation,
    allowances: [
      allowance({ account: state.clock, declared: state.clock.limits, owner: address, ceiling: 'TurnDuration' }),
      allowance({ account: state.account, declared: limit?.budget ?? {}, owner: address, policy: limit?.policy }),
    ],
    region: allowance({ account: frame.region, declared: rounds, owner: address, ceiling: 'Rounds' }),
    halt: new Halt(),
    guards: [],
    written: [],
  };
}

/** Works a turn or a hook to its end. Each attempt after the first goes on from the frames that the last one left. */
export async function workToEnd(context: Context): Promise<Ending> {
  const { turn } = context;
  const { state, plan, ceilings } = turn;
  const allowed = state.hook ? ceilings.HookAttempts : plan.singleAttempt ? 1 : ceilings.FailedAttempts;
  for (;;) {
    try {
      if (state.resumeAt !== undefined) await turn.sleepUntil(context.halt, state.resumeAt);
      state.resumeAt = undefined;
      const hook = hookOf(state);
      return { status: 'completed', output: await (hook ? workHook(hook, context) : workTurn(context)) };
    } catch (error) {
      const { reason, failure } = toStop(error);
      if (reason.kind === 'ended') return { status: reason.status, failure };
      if (!failure.retryable || (plan.singleAttempt && !state.hook)) return { status: 'failed', failure };
      const attempt = ++state.failedAttempts;
      if (!state.hook) turn.recorder.emit(context, { type: 'turn.attempt_failed', attempt, error: runError(failure) });
      state.resumeAt = retryTime(failure, attempt + 1);
      if (attempt >= allowed || state.resumeAt === undefined) return { status: 'unrecoverable', failure };
    }
  }
}

/** Gives nothing if the hook's condition is false. */
async function workHook({ when, body }: Hook, context: Context): Promise<Json | undefined> {
  if (!context.frame.children && when && !holds(when, context)) return undefined;
  return run(body, part(context, 0));
}

async function workTurn(context: Context): Promise<Json> {
  const { plan } = context;
  const policy = plan.limit?.policy;
  try {
    return checkedOutput(plan, await run(plan.body, part(context, 0)));
  } catch (error) {
    const stop = toStop(error);
    if (stop.reason.kind !== 'exhausted' || policy?.kind !== 'BestEffort') return applyPolicy(stop, context, policy);
    if (plan.salvage) stop.best = read(plan.salvage, context, { Feed: stop.best ?? null }) ?? undefined;
    if (stop.best !== undefined) stop.best = checkedOutput(plan, stop.best);
    return applyPolicy(stop, context, policy);
  }
}
