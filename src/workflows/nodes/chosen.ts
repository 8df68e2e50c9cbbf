import type { OpenCall } from '../../plan/conversation.ts';
import { type Json, own } from '../../plan/json.ts';
import type { ChosenCalls } from '../../plan/node.ts';
import { type Progress, runBranches } from '../branches.ts';
import { operate } from '../calls/operation.ts';
import { type Context, pass } from '../context.ts';
import { ceilingReached } from '../exhaustion.ts';
import { stateOf } from '../frame.ts';
import { failed, toStop } from '../stop.ts';

export function runChosen({ concurrency }: ChosenCalls, context: Context): Promise<Json> {
  const { conversation } = context;
  const state = stateOf<Progress & { calls: OpenCall[] }>(context.frame, () => {
    const calls = conversation.open.filter((call) => !call.ran);
    const limit = context.turn.ceilings.CallsPerReply;
    if (calls.length > limit) throw ceilingReached(context, 'CallsPerReply', limit, calls.length);
    conversation.ranNone = calls.length === 0;
    return { calls, pages: {} };
  });
  const report = (index: number, outcome: { Result: Json } | { Error: string }): Json => {
    const { id = '', operation = '' } = state.calls[index] ?? {};
    for (const call of conversation.open) if (call.id === id) call.ran = true;
    return { Id: id, Operation: operation, ...outcome };
  };
  return runBranches(context, {
    count: state.calls.length,
    concurrency,
    progress: state,
    enter: (index) => pass(context, index, context.feed),
    run: async (index, inner) => report(index, { Result: await runOne(state.calls[index] as OpenCall, inner) }),
    recover: (index, { failure }) => report(index, { Error: failure.message }),
  }).catch((error: unknown) => {
    const { reason, failure } = toStop(error);
    const doubt = reason.kind === 'exhausted' ? '' : ' It may or may not have had its effect.';
    for (const call of conversation.open) call.stopped = failure.message + doubt;
    throw error;
  });
}

function runOne({ operation: name, input, offered, malformed }: OpenCall, context: Context): Promise<Json> {
  const operation = offered.includes(name) ? own(context.plan.operations, name) : undefined;
  if (!operation) {
    throw failed(
      'unknown_operation',
      `There is no operation ${name}. The operations are: ${offered.join(', ') || 'none'}.`,
    );
  }
  if (malformed) throw failed('invalid_input', `The arguments could not be read: ${malformed}`);
  return operate(context, operation, { input: () => input, chosen: true });
}
