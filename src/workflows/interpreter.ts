import { CancellationScope, continueAsNew, defineSignal, setHandler, workflowInfo } from '@temporalio/workflow';
import { isObject, type Json } from '../plan/json.ts';
import {
  answerSignal,
  type Claimed,
  childEndedSignal,
  claimedSignal,
  type Opening,
  type TurnStart,
} from '../plan/turn.ts';
import { local } from './activities.ts';
import { endHook, endTurn, failureOf } from './ending.ts';
import type { HookStart } from './hooks.ts';
import { initialState, rootContext, workToEnd } from './root.ts';
import { showStatus } from './status.ts';
import { type Inbox, Turn, type TurnState } from './turn.ts';
import { keepListening } from './waits.ts';

type Start = TurnStart & { hook?: HookStart; opening?: Opening; resume?: TurnState };

/** The one workflow. As the default export it serves every Workflow Type, and the type names the plan to run. */
export default async function interpret(input?: Json, start?: Start): Promise<Json> {
  const inbox = start?.resume?.inbox ?? { answers: [], claimed: [], endedChildren: [] };
  listen(inbox);
  const state = start?.resume ?? (await begin(input, start ?? {}, inbox));
  if (!state) return null;

  const turn = new Turn(state);
  const context = rootContext(turn);
  if (!start?.resume && !state.hook) {
    turn.recorder.emit(context, { type: 'turn.started', trigger: state.opening.trigger, input: state.opening.input });
    showStatus(turn, 'running');
  }

  const scope = CancellationScope.current();
  const mayLeave = (): boolean =>
    turn.handingOver && !turn.recorder.flushing && !turn.ending && !scope.consideredCancelled;
  const ending = await Promise.race([
    workToEnd(context).finally(() => {
      turn.ending = true;
    }),
    turn.atRest(mayLeave),
    turn.recorder.keepFlushing(),
    keepListening(turn),
  ]);
  if (!ending) return continueAsNew<typeof interpret>(null, { resume: state });
  return CancellationScope.nonCancellable(() =>
    state.hook ? endHook(context, state.hook, ending) : endTurn(context, ending),
  );
}

/** Anyone can send a signal, and a handler that throws would fail the run, so these only collect. */
function listen(inbox: Inbox): void {
  setHandler(defineSignal<[Json | undefined]>(answerSignal), (answer) => void inbox.answers.push(answer ?? null));
  setHandler(defineSignal<[Claimed]>(claimedSignal), (claimed) => {
    if (isObject(claimed) && isObject(claimed.resolution)) inbox.claimed.push(claimed);
  });
  setHandler(defineSignal<[string]>(childEndedSignal), (runId) => void inbox.endedChildren.push(runId));
}

/** Gives nothing if another execution has already taken this turn. */
async function begin(input: Json | undefined, start: Start, inbox: Inbox): Promise<TurnState | undefined> {
  if (start.hook && start.opening) return initialState(start.opening, inbox, start.hook);
  const { workflowId: runId, workflowType: workflow, firstExecutionRunId: execution } = workflowInfo();
  const { turn, schedule } = start;
  const request = { runId, workflow, execution, turn, schedule, input: turn === undefined ? input : undefined };
  const opened = await CancellationScope.nonCancellable(() => local('openTurn', 'Open the turn', request));
  if ('failure' in opened) throw failureOf(opened.failure);
  return opened.opening && initialState(opened.opening, inbox);
}
