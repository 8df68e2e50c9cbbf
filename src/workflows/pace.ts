import { addWork } from './account.ts';
import { remote } from './activities.ts';
import type { Context } from './context.ts';
import { reserve } from './ledger.ts';

/** A stretch that seems to have taken longer than this was held up by something else, such as an outage. */
const longestStretchMs = 5000;
const nodesInStretch = 2500;

/** Whether the interpreter has run for long enough without a call. Work that is being resumed is never held up. */
export function isOutOfBreath({ turn, frame }: Context): boolean {
  return ++turn.stretch > nodesInStretch && frame.step === undefined && frame.children === undefined;
}

/** The same, for a call that has not read its input yet. */
export function isTooTiredToRead({ turn, frame }: Context): boolean {
  return turn.stretch > nodesInStretch && frame.state === undefined;
}

/** Ends the workflow task, stores the events so far, and charges the stretch as working time. */
export async function breathe(context: Context): Promise<void> {
  const { turn, halt } = context;
  if (turn.breathing) {
    await turn.until(halt, () => !turn.breathing);
    return;
  }
  turn.breathing = true;
  const startedAt = Date.now();
  const { batch, confirm } = turn.recorder.deliver(false);
  const endedAt = await turn
    .track(() => remote().record(turn.state.opening.run.id, batch))
    .finally(() => {
      turn.breathing = false;
    });
  confirm();
  for (const allowance of context.allowances)
    addWork(allowance, Math.max(startedAt, endedAt - longestStretchMs), endedAt);
  (await reserve(context, { units: [] }))?.settle();
}
