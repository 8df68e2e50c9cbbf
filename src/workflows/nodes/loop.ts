import type { Conversation } from '../../plan/conversation.ts';
import type { Exhaustion } from '../../plan/event.ts';
import type { Json, JsonObject } from '../../plan/json.ts';
import type { Loop } from '../../plan/node.ts';
import { typeOf } from '../../plan/schema.ts';
import { recordFailure } from '../calls/attempts.ts';
import { type Context, markPartial, part, pass } from '../context.ts';
import { askForMore, ceilingReached, describeExhaustion, grantOf, recordExhaustion } from '../exhaustion.ts';
import { dropChild, stateOf } from '../frame.ts';
import { bind, holds, read } from '../names.ts';
import { Exit, failed, Stop, toStop } from '../stop.ts';
import { resolutionOf, withdraw } from '../waits.ts';

interface LoopState {
  /** Passes finished, and how many are allowed. */
  done: number;
  rounds: number;
  /** Set once the next pass has been let in. */
  startsAt?: number;
  last?: Json;
  carried: JsonObject;
  best?: { value: Json; score: number };
  threads: Record<string, Conversation>;
  asking?: string;
}

export async function runLoop(loop: Loop, context: Context): Promise<Json> {
  const state = stateOf<LoopState>(context.frame, () => ({
    done: 0,
    rounds: loop.rounds ?? context.turn.ceilings.Passes,
    carried: Object.fromEntries(Object.keys(loop.carry ?? {}).map((name) => [name, null])),
    threads: {},
  }));
  const output = (): Json => (state.last === undefined ? context.feed : state.last);
  const best = (): Json | undefined => (loop.best ? state.best?.value : state.last);
  try {
    for (;;) {
      if (state.startsAt === undefined) {
        if (loop.while && !holds(loop.while, context, { Feed: output(), Round: state.done + 1 })) return output();
        if (state.done >= state.rounds && !loop.while && !loop.mustExit) return output();
        if (state.done >= state.rounds) await runOut(loop, context, state);
        state.startsAt = state.done > 0 && loop.delayMs ? Date.now() + loop.delayMs : 0;
      }
      if (state.startsAt > Date.now()) await context.turn.sleepUntil(context.halt, state.startsAt);
      await runPass(loop, pass(context, state.done + 1, loop.fixedFeed ? context.feed : output()), state);
      dropChild(context.frame, ++state.done);
      state.startsAt = undefined;
    }
  } catch (error) {
    if (error instanceof Exit) return error.value;
    const stop = toStop(error);
    const kept = best();
    if (loop.best ? kept !== undefined : stop.best === undefined) stop.best = kept;
    // A judged loop's requests are its step's own work; the steps in any other loop answer for themselves.
    const outOfRounds = state.startsAt === undefined && stop.failure.code === 'rounds_exhausted';
    const ownFailure = stop.reason.kind === 'failed' && (loop.best !== undefined || outOfRounds);
    if (!ownFailure || kept === undefined || context.step?.policy?.kind !== 'BestEffort') throw stop;
    recordFailure(context, stop);
    withdraw(context.turn, context.address);
    markPartial(context);
    return kept;
  }
}

async function runPass(loop: Loop, outer: Context, state: LoopState): Promise<void> {
  const context = { ...outer, threads: state.threads };
  bind(context, 'Round', state.done + 1);
  for (const [name, value] of Object.entries(state.carried)) bind(context, name, value);
  const output = await context.run(loop.body, part(context, 0));
  const after = { Feed: output };
  const carried = Object.entries(loop.carry ?? {}).map(([name, value]) => [name, read(value, context, after)]);
  if (loop.best) {
    const score = loop.best.score ? read(loop.best.score, context, after) : 0;
    if (typeof score !== 'number') throw failed('bad_expression', `A score must be a number, not ${typeOf(score)}.`);
    if (!state.best || score >= state.best.score) state.best = { value: read(loop.best.value, context, after), score };
  }
  state.carried = Object.fromEntries(carried);
  state.last = output;
}

/** Returns only if a person grants more rounds. */
async function runOut(loop: Loop, context: Context, state: LoopState): Promise<void> {
  const { Passes } = context.turn.ceilings;
  const policy = context.step?.policy?.kind ?? null;
  if (state.rounds >= Passes && (policy === 'Wait' || (policy === null && loop.rounds === undefined))) {
    throw ceilingReached(context, 'Passes', Passes, state.done);
  }
  const exhaustion: Exhaustion = { counter: 'Rounds', limit: state.rounds, spent: state.done, policy };
  if (state.asking === undefined) recordExhaustion(context, exhaustion);
  if (policy === 'Wait') {
    const amount = loop.rounds ?? Passes;
    state.asking ??= askForMore(context, exhaustion, amount, undefined);
    const grant = grantOf(await resolutionOf(context, state.asking), amount);
    if (grant !== undefined) {
      state.asking = undefined;
      state.rounds = Math.min(Passes, state.rounds + grant);
      return;
    }
  }
  const message = `${describeExhaustion(exhaustion)}, and the loop had not finished.`;
  throw new Stop(
    { kind: 'failed', recordedBy: context.step?.address },
    { code: 'rounds_exhausted', message, retryable: false },
  );
}
