import { ApplicationFailure, CancelledFailure, getExternalWorkflowHandle } from '@temporalio/workflow';
import { addMessage, undeliveredResults } from '../plan/conversation.ts';
import type { Json } from '../plan/json.ts';
import { runError } from '../plan/run.ts';
import { childEndedSignal } from '../plan/turn.ts';
import { local } from './activities.ts';
import type { Context } from './context.ts';
import { type HookStart, queueHooks, startHooks } from './hooks.ts';
import { cancelChildren } from './nodes/invoke.ts';
import type { Ending } from './root.ts';
import { showStatus } from './status.ts';
import { refuse, withdraw } from './waits.ts';

/** Writes down how a turn ended, and ends its execution the same way. */
export async function endTurn(context: Context, ending: Ending): Promise<Json> {
  const { turn, conversation } = context;
  const { state, recorder } = turn;
  const { opening } = state;
  const { status } = ending;
  const output = 'output' in ending ? (ending.output ?? null) : null;
  const error = 'failure' in ending ? runError(ending.failure) : null;

  await recorder.drain();
  withdraw(turn, '');
  for (const _ of state.inbox.answers.splice(0)) refuse(turn, null, 'The turn ended before the answer was judged.');
  const event = { status, output, partial: state.partial && !error, error, usage: recorder.usage };
  recorder.emit(context, { type: 'turn.ended', ...event });
  if (status !== 'cancelled') {
    const feed = {
      type: 'turn.ended',
      turn: opening.turn,
      ...event,
      error: error && { ...error },
      usage: { ...event.usage },
    };
    queueHooks(state, error ? 'TurnFailed' : 'TurnCompleted', feed);
  }
  for (const message of undeliveredResults(conversation)) addMessage(conversation, message);
  const { head, pending, length, tokens } = conversation;
  const batch = { ...recorder.deliver(false).batch, hooks: { started: state.hooks.map((hook) => hook.id) } };
  await local('endTurn', 'End the turn', opening.run.id, batch, { head, pending, length, tokens }, state.quick);
  showStatus(turn, status);
  await Promise.all([startHooks(opening, state.hooks), cancelChildren(Object.keys(state.children))]);
  // The parent may be gone, which is no fault of this run.
  if (opening.parent)
    await Promise.allSettled([getExternalWorkflowHandle(opening.parent).signal(childEndedSignal, opening.run.id)]);

  if (!error) return output;
  if (status === 'cancelled') throw new CancelledFailure(error.message);
  throw failureOf(error);
}

export async function endHook(context: Context, hook: HookStart, ending: Ending): Promise<Json> {
  const { recorder, state } = context.turn;
  await recorder.drain();
  const place = { frame: context.frame, address: context.address };
  const error = 'failure' in ending ? runError(ending.failure) : undefined;
  if (error) recorder.emit(place, { type: 'hook.failed', hook: hook.name, error });
  else if ('output' in ending && ending.output !== undefined) {
    recorder.emit(place, { type: 'hook.completed', hook: hook.name, output: ending.output });
  }
  await local('record', 'End the hook', state.opening.run.id, {
    ...recorder.deliver(false).batch,
    hooks: { ended: [hook.id] },
  });
  await cancelChildren(Object.keys(state.children));
  if (error) throw failureOf(error);
  return null;
}

const longestMessage = 4000;

export function failureOf({
  code,
  message,
  step,
}: {
  code: string;
  message: string;
  step?: string | null;
}): ApplicationFailure {
  const failure = ApplicationFailure.nonRetryable(
    `${step ? `${step}: ` : ''}${message}`.slice(0, longestMessage),
    code,
  );
  // The interpreter's own stack says nothing about the workflow.
  failure.stack = '';
  return failure;
}
