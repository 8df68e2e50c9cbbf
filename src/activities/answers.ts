import { isObject, type Json } from '../plan/json.ts';
import { Refusal } from '../plan/refusal.ts';
import type { Claimed } from '../plan/turn.ts';
import type { Resolution } from '../plan/wait.ts';
import { claimWait } from '../store/answers.ts';
import { resolutionOf } from '../store/waits.ts';
import { persist, type Services } from './services.ts';

export type Verdict = Claimed | { wait: string | null; reason: string };

/** Judges an answer that came as a raw signal. */
export async function judgeAnswer(
  { store, config }: Services,
  runId: string,
  answer: Json,
  claimant: string,
): Promise<Verdict> {
  const { wait, value, decline } = isObject(answer) ? answer : {};
  if (typeof wait !== 'string')
    return { wait: null, reason: 'An answer must name its wait: { "wait": <id>, "value": <answer> }.' };
  if ((value === undefined) === (decline !== true))
    return { wait, reason: 'An answer has either "value" or "decline": true.' };
  const resolution: Resolution = value === undefined ? { decline: true } : { value };
  try {
    return await persist(() =>
      claimWait(store, { runId, wait, resolution, claimant, maxSize: config.ceilings.ValueSize }),
    );
  } catch (error) {
    if (error instanceof Refusal) return { wait, reason: error.message };
    throw error;
  }
}

/** Closes a wait whose time is up, unless an answer got there first. Gives whichever did. */
export function timeOutWait({ store }: Services, runId: string, wait: string): Promise<Resolution> {
  return persist(async () => {
    try {
      return (await claimWait(store, { runId, wait, resolution: { timeout: true }, maxSize: 0 })).resolution;
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      return (await resolutionOf(store.db, runId, wait)) ?? { timeout: true };
    }
  });
}
