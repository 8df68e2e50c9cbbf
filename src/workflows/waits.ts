import { CancellationScope } from '@temporalio/workflow';
import type { KeyedEvent } from '../plan/batch.ts';
import { type Json, own } from '../plan/json.ts';
import { shortHash } from '../plan/short-hash.ts';
import type { OpenWait, Resolution, WaitKind } from '../plan/wait.ts';
import { remote } from './activities.ts';
import type { Context } from './context.ts';
import { queueHooks } from './hooks.ts';
import type { Place } from './recorder.ts';
import { ended } from './stop.ts';
import type { Turn } from './turn.ts';

export interface WaitState {
  kind: WaitKind;
  question: string;
  /** The address of the node that it belongs to. */
  address: string;
  step?: string;
  within?: string;
  deadline?: number;
  resolution?: Resolution;
}

export interface Question extends Omit<OpenWait, 'id' | 'step'> {
  timeoutMs?: number;
  /** The node that the wait belongs to, if not the one that asks. */
  owner?: { address: string; step: string | undefined };
  journal?: KeyedEvent['journal'];
}

/** Opens a wait and gives its id, which the caller keeps in its frame. */
export function raise(context: Context, { timeoutMs, owner, journal, ...asked }: Question): string {
  const { turn, frame, within } = context;
  const { state } = turn;
  const { address, step } = owner ?? { address: context.address, step: context.step?.name };
  const id = `wait_${shortHash(`${state.opening.turn}:${context.address}:${frame.events ?? 0}`).slice(4)}`;
  const wait: OpenWait = { id, step: step ?? null, ...asked };
  const deadline = timeoutMs === undefined ? undefined : Date.now() + timeoutMs;
  const entry: WaitState = { kind: wait.kind, question: wait.question, address, step, within, deadline };
  state.waits[id] = entry;
  if (state.hook) {
    // A hook has nobody to ask.
    frame.events = (frame.events ?? 0) + 1;
    entry.resolution = { decline: true };
    return id;
  }
  turn.openWaits++;
  turn.recorder.emit({ ...context, step: placeOf(id, entry).step }, { type: 'wait.raised', wait }, journal);
  queueHooks(state, 'WaitRaised', { type: 'wait.raised', turn: state.opening.turn, wait: { ...wait } }, `-${id}`);
  return id;
}

/** Waits for the wait's answer or its timeout. */
export async function resolutionOf(context: Context, id: string): Promise<Resolution> {
  const { turn, halt } = context;
  const wait = turn.state.waits[id];
  if (!wait) return { decline: true };
  const { run, rehearsal } = turn.state.opening;
  if (rehearsal && !wait.resolution) await answerAsScripted(turn, id, wait);
  while (!wait.resolution) {
    if (await turn.until(halt, () => wait.resolution !== undefined, wait.deadline)) break;
    const resolution = await turn.track(() => remote().timeOutWait(run.id, id));
    resolve(turn, id, resolution);
  }
  return wait.resolution ?? { decline: true };
}

/** Drops an answered wait that nothing will read again. */
export function forget(turn: Turn, id: string): void {
  delete turn.state.waits[id];
}

/** Closes the open waits of a node and of all below it, because the flow has moved on without them. */
export function withdraw(turn: Turn, address: string): void {
  for (const [id, wait] of waitsBelow(turn, address)) {
    forget(turn, id);
    if (wait.resolution) continue;
    turn.recorder.emit(placeOf(id, wait), { type: 'wait.answered', wait: id, outcome: 'withdrawn' });
    turn.openWaits--;
  }
}

/** Whether a side effect below a node is waiting for a person to say what became of it. */
export function hasUndecided(turn: Turn, address: string): boolean {
  return waitsBelow(turn, address).some(([, wait]) => wait.kind === 'Interrupted');
}

function waitsBelow({ state }: Turn, address: string): [string, WaitState][] {
  const isBelow = (other: string): boolean =>
    other.startsWith(address) && /^($|[./[])/.test(other.slice(address.length));
  return Object.entries(state.waits).filter(([, wait]) => address === '' || isBelow(wait.address));
}

/** Deals with answers as they arrive. Ends with the turn. */
export function keepListening(turn: Turn): Promise<void> {
  const { state } = turn;
  const { inbox } = state;
  return CancellationScope.nonCancellable(async () => {
    for (;;) {
      const mayJudge = (): boolean => inbox.answers.length > 0 && !turn.handingOver;
      await turn.until(undefined, () => !turn.ending && (inbox.claimed.length > 0 || mayJudge()));
      for (const { wait, resolution } of inbox.claimed.splice(0)) resolve(turn, wait, resolution);
      const [answer] = inbox.answers;
      if (answer === undefined) continue;
      // A lost task may run again with a signal that it did not have, which must not cut its local activities short.
      if (turn.openWaits === 0) await turn.atRest(() => !turn.dispatcher.chaining);
      if (turn.ending || !mayJudge()) continue;
      const claimant = `signal ${state.opening.turn}:${state.judged}`;
      const verdict = await turn.track(() => remote().judgeAnswer(state.opening.run.id, answer, claimant));
      if (turn.ending) return;
      inbox.answers.shift();
      if ('reason' in verdict) refuse(turn, verdict.wait, verdict.reason);
      else resolve(turn, verdict.wait, verdict.resolution);
      state.judged++;
    }
  });
}

export function refuse(turn: Turn, wait: string | null, reason: string): void {
  turn.recorder.emit({ frame: turn.state.root, address: '' }, { type: 'wait.refused', wait, reason });
}

function resolve(turn: Turn, id: string, resolution: Resolution): void {
  const wait = own(turn.state.waits, id);
  if (!wait || wait.resolution) return;
  wait.resolution = resolution;
  turn.openWaits--;
  const outcome = 'decline' in resolution ? 'declined' : 'timeout' in resolution ? 'timeout' : 'answered';
  const value = 'value' in resolution ? resolution.value : undefined;
  turn.recorder.emit(placeOf(id, wait), { type: 'wait.answered', wait: id, outcome, value });
}

function placeOf(id: string, { address, step, within }: WaitState): Place {
  return { frame: {}, address: `${address}.${id}`, step: step === undefined ? undefined : { name: step }, within };
}

/** A rehearsal's answers are judged like a person's, so the store must have the wait first. */
async function answerAsScripted(turn: Turn, id: string, wait: WaitState): Promise<void> {
  const { run, rehearsal } = turn.state.opening;
  const step = wait.step ?? '';
  // An answer that buys more tries or budget is given once, or the run would never end.
  const grants = wait.kind === 'Clarification' || wait.kind === 'Interrupted';
  if (grants) turn.state.granted = { [step]: id, ...turn.state.granted };
  const isSpent = grants && turn.state.granted?.[step] !== id;
  const scripted = isSpent ? undefined : own(rehearsal?.answers ?? {}, step);
  const value: Json | undefined = scripted === undefined && wait.kind === 'Review' ? { edits: {} } : scripted;
  if (value === undefined && rehearsal?.live) return;
  const unanswered = (why: string): never => {
    const stop = ended('failed', 'unanswered_wait', `The ${wait.kind} "${wait.question}" ${why}`);
    stop.failure.step = wait.step;
    throw stop;
  };
  if (value === undefined) unanswered(isSpent ? 'came again after its answer.' : 'has no scripted answer.');
  const declines = JSON.stringify(value) === '{"$decline":true}';
  const answer: Json = declines ? { wait: id, decline: true } : { wait: id, value: value ?? null };
  const verdict = await turn.track(async () => {
    const { batch, confirm } = turn.recorder.deliver(false);
    await remote().record(run.id, batch);
    confirm();
    return remote().judgeAnswer(run.id, answer, `rehearsal ${id}`);
  });
  if ('reason' in verdict) unanswered(`refused its scripted answer: ${verdict.reason}`);
  else resolve(turn, id, verdict.resolution);
}
