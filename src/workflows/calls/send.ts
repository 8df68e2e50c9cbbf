import { type CallOrder, type CallRequest, callId, isRepeatable, type Outcome } from '../../plan/call.ts';
import type { Failure } from '../../plan/failure.ts';
import { runError } from '../../plan/run.ts';
import { remote } from '../activities.ts';
import type { Context } from '../context.ts';
import { exhaustCap, type Need, reserve } from '../ledger.ts';
import { ended, Stop, toStop } from '../stop.ts';

/** A call's progress, as plain data. */
export interface Sending {
  /** Tries made in the whole turn. */
  sends: number;
  /** A rerun has looked for the first run's outcome. */
  recalled?: boolean;
}

export interface Shipment {
  /** The operation's name; absent for a model request. */
  operation?: string;
  need: Need;
  /** `output` is how many tokens the budgets let a model request ask for. */
  request(output: number): CallRequest;
}

export function orderOf({ turn, address, step, ownStep }: Context, request: CallRequest, tried: number): CallOrder {
  const { opening, hook } = turn.state;
  return {
    run: opening.run,
    turn: opening.turn,
    address,
    try: tried,
    step: step?.name,
    ownStep,
    hook: hook && true,
    request,
  };
}

/** The call path: reserve, dispatch, settle, record. Gives a good outcome, or throws the failure of this try. */
export async function send(context: Context, state: Sending, shipment: Shipment): Promise<Outcome> {
  const { turn, step } = context;
  const label = [...new Set([step?.name, shipment.operation])].filter(Boolean).join(': ') || 'Reply';
  for (;;) {
    const reservation = await reserve(context, shipment.need);
    if (!reservation) return { startedAt: 0, endedAt: 0, value: { Closed: true, Entries: [] } };
    const order = orderOf(context, shipment.request(reservation.output), ++state.sends);
    const dispatchedAt = Date.now();
    const outcome = await turn.dispatcher
      .dispatch({ ...order, timeLeftMs: reservation.timeLeftMs }, label)
      .catch((error: unknown) => {
        reservation.settle();
        if (!isRepeatable(order.request)) recordCutOff(context, order, toStop(error).failure, shipment.operation);
        throw error;
      });
    reservation.settle(outcome);
    recordOutcome(context, order, outcome, shipment.operation);
    turn.noteCall();
    checkProgress(context, dispatchedAt, outcome);

    const { failure } = outcome;
    if (!failure) return outcome;
    // Neither of these is a failed attempt: the budget's policy decides, and may let the call be made again.
    if (failure.code === 'reply_cut_off' && reservation.cappedBy) await exhaustCap(context, reservation.cappedBy);
    else if (failure.code !== 'out_of_time') throw new Stop({ kind: 'failed' }, { ...failure });
  }
}

/** The log must show that a side effect was under way when its turn was ended. */
function recordCutOff(context: Context, order: CallOrder, cause: Failure, operation: string | undefined): void {
  const failure = { ...cause, message: `${cause.message} The call may have had its effect.` };
  recordOutcome(context, order, { startedAt: 0, endedAt: 0, failure }, operation);
}

/** In a rerun: the outcome that the first run had for the same request here, at no charge. */
export async function recall(context: Context, state: Sending, shipment: Shipment): Promise<Outcome | undefined> {
  const { turn, address } = context;
  if (state.recalled || !turn.reusable.has(address)) return undefined;
  const order = orderOf(context, shipment.request(0), 0);
  const outcome = await turn.track(() => remote({ summary: context.step?.name }).recall(order));
  state.recalled = true;
  if (outcome) recordOutcome(context, order, outcome, shipment.operation);
  return outcome;
}

export function recordOutcome(context: Context, order: CallOrder, outcome: Outcome, operation: string = ''): void {
  const { recorder } = context.turn;
  const { request } = order;
  const { failure, model } = outcome;
  const reused = order.try === 0 || undefined;
  const call = { call: callId(order), attempt: order.try, ms: reused ? 0 : outcome.endedAt - outcome.startedAt };
  if (outcome.hash && typeof outcome.value === 'object' && outcome.value)
    recorder.hashes.set(outcome.value, outcome.hash);
  for (const message of outcome.warnings ?? []) recorder.emit(context, { type: 'warning', message });
  for (const list of context.written) list.push(...(outcome.files ?? []));

  if (request.kind === 'tool') {
    const made = { ...call, operation, input: request.input };
    if (failure) recorder.emit(context, { type: 'call.failed', ...made, error: runError(failure) });
    else if (!outcome.asking) recorder.emit(context, { type: 'call.completed', ...made, reused });
    return;
  }
  const failures = reused ? [] : (model?.failures ?? []);
  for (const tried of failures) {
    recorder.emit(context, { type: 'model.failed', ...call, model: tried.model, error: runError(tried.failure) });
  }
  if (failure && (model?.reply || failures.length === 0)) {
    recorder.emit(context, {
      type: 'model.failed',
      ...call,
      model: model?.reply?.model ?? null,
      error: runError(failure),
    });
  } else if (!failure && model?.reply) {
    const tokens = reused ? 0 : model.usage.reduce((sum, { input, output }) => sum + input + output, 0);
    const { model: name, scripted } = model.reply;
    recorder.emit(context, {
      type: 'model.replied',
      ...call,
      model: name,
      tokens,
      scripted: scripted || undefined,
      reused,
    });
  }
}

/** The lost-turn check. It needs no timer: a stall shows when the call that it held up comes back. */
function checkProgress({ turn }: Context, dispatchedAt: number, { startedAt, endedAt }: Outcome): void {
  const { state, ceilings } = turn;
  const now = Date.now();
  const stalledMs = Math.max(
    startedAt - Math.max(dispatchedAt, state.progressAt),
    now - Math.max(endedAt, state.progressAt),
  );
  state.progressAt = now;
  if (stalledMs <= ceilings.LostTurnCheck || state.hook || turn.plan.singleAttempt) return;
  const attempt = ++state.failedAttempts;
  turn.recorder.emit({ frame: state.root, address: '' }, { type: 'turn.attempt_lost', attempt, stalledMs });
  if (attempt < ceilings.FailedAttempts) return;
  throw ended('unrecoverable', 'turn_lost', `The turn made no progress for ${stalledMs} ms and has no attempt left.`);
}
