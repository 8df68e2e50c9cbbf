import { type CallRequest, callId, type Outcome } from '../../plan/call.ts';
import { isObject, type Json, type JsonObject } from '../../plan/json.ts';
import { remote } from '../activities.ts';
import type { Context } from '../context.ts';
import { toStop } from '../stop.ts';
import { forget, raise, resolutionOf } from '../waits.ts';
import { attempt } from './attempts.ts';
import { orderOf, recordOutcome, type Sending, type Shipment, send } from './send.ts';

interface SideEffectState extends Sending {
  /** The try that may have happened, until a later one gets an answer or a person decides. */
  unknown?: { try: number; why: string };
  interrupted?: string;
}

function answerSchema(request: CallRequest): JsonObject {
  const returns = request.kind === 'tool' ? request.returns : undefined;
  // The `$id` keeps the schema's own `$ref`s pointing into it.
  const Result = returns ? { $id: 'urn:stepwell:result', ...returns } : {};
  const properties = { Retry: { const: true }, Result };
  return { type: 'object', properties, additionalProperties: false, minProperties: 1, maxProperties: 1 };
}

/** Makes a call that is not idempotent. If it ends without anyone knowing whether it happened, a person decides. */
export function sendSideEffect(
  context: Context,
  state: SideEffectState,
  { shipment, input, chosen }: { shipment: Shipment; input: Json; chosen: boolean },
): Promise<Outcome> {
  const { turn, frame, address } = context;

  const tryOnce = (): Promise<Outcome> =>
    send(context, state, shipment).catch((error: unknown) => {
      const stop = toStop(error);
      const { delivery, message } = stop.failure;
      if (stop.reason.kind === 'failed' && delivery !== 'unsent') {
        state.unknown = delivery && { try: state.sends, why: message };
      }
      throw stop;
    });

  async function lastResort(): Promise<{ result: Outcome } | 'retry' | undefined> {
    if (!state.unknown) return undefined;
    const order = orderOf(context, shipment.request(0), state.unknown.try);
    state.interrupted ??= raise(context, {
      kind: 'Interrupted',
      question: `It is not known whether the call of ${shipment.operation} happened. ${state.unknown.why} Send it again, give its result, or decline?`,
      schema: answerSchema(order.request),
      input,
      journal: { call: callId(order), address },
    });
    const resolution = await resolutionOf(context, state.interrupted);
    forget(turn, state.interrupted);
    state.interrupted = undefined;
    state.unknown = undefined;

    if ('value' in resolution && isObject(resolution.value) && resolution.value.Retry) return 'retry';
    const settled = 'value' in resolution || 'late' in resolution;
    const outcome = settled ? await turn.track(() => remote().readOutcome(order.run.id, callId(order))) : undefined;
    if (outcome) recordOutcome(context, order, outcome, shipment.operation);
    if (outcome && !outcome.failure) return { result: outcome };
    const message = `The call of ${shipment.operation} may or may not have happened, and was not sent again.`;
    if (frame.tries) frame.tries.failure = outcome?.failure ?? { code: 'declined', message, retryable: false };
    return undefined;
  }

  return attempt(context, tryOnce, { chosen, lastResort });
}
