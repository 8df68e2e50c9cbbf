import type { Json } from '../../plan/json.ts';
import { remote } from '../activities.ts';
import type { Context } from '../context.ts';
import { describeExhaustion, recordExhaustion } from '../exhaustion.ts';
import { stateOf } from '../frame.ts';
import { failed, Stop } from '../stop.ts';
import { forget, type Question, raise, resolutionOf } from '../waits.ts';

/** Asks a person, and gives the answer. A rerun reuses the first run's answer to the same question. */
export async function ask(context: Context, question: () => Question): Promise<Json> {
  const { turn, address, ownStep, step } = context;
  const { opening } = turn.state;
  const state = stateOf<{ wait?: string; timeoutMs?: number }>(context.frame, () => ({}));
  if (state.wait === undefined) {
    const asked = question();
    // Consent is for one sending of one call, so it is never reused.
    const reusable = asked.kind !== 'Approval';
    if (reusable && turn.reusable.has(address)) {
      const earlier = await turn.track(() => remote().recallAnswer(opening.run.id, address, asked));
      if (earlier) return earlier.value ?? null;
    }
    const journal = { call: `${opening.turn}:${address}:wait${context.frame.events ?? 0}`, address, ownStep };
    state.timeoutMs = asked.timeoutMs;
    state.wait = raise(context, { ...asked, journal: reusable ? journal : undefined });
  }

  const resolution = await resolutionOf(context, state.wait);
  const kind = turn.state.waits[state.wait]?.kind;
  if ('value' in resolution) {
    forget(turn, state.wait);
    return resolution.value;
  }
  if (!('timeout' in resolution)) {
    throw failed('declined', kind === 'Approval' ? 'A person declined the call.' : 'A person declined to answer.');
  }
  const limit = state.timeoutMs ?? 0;
  const exhaustion = { counter: 'Timeout', limit, spent: limit, policy: step?.policy?.kind ?? null };
  recordExhaustion(context, exhaustion);
  const message = `${describeExhaustion(exhaustion)}, and nobody had answered.`;
  throw new Stop({ kind: 'failed', recordedBy: step?.address }, { code: 'wait_timeout', message, retryable: false });
}
