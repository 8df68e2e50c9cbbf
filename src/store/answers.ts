import { Refusal } from '../plan/refusal.ts';
import { reviewProblems } from '../plan/review.ts';
import { conform, describeProblems } from '../plan/schema.ts';
import type { Claimed } from '../plan/turn.ts';
import { valueProblem } from '../plan/value-size.ts';
import type { OpenWait, Resolution } from '../plan/wait.ts';
import type { Db } from './database.ts';
import { settleByAnswer } from './journal.ts';
import { type Store, updateRun, writeRun } from './store.ts';
import { loadValue, saveValue } from './values.ts';
import { journalledValue, openWaitsOf } from './waits.ts';

export interface Claim {
  runId: string;
  /** May be left out if only one wait is open. */
  wait: string | undefined;
  resolution: Resolution;
  /** Lets the same claim be made again after a crash. */
  claimant?: string;
  maxSize: number;
}

/** Judges an answer and, if it is the first valid one, gives it its wait. Every answer from anywhere comes here. */
export function claimWait(store: Store, claim: Claim): Promise<Claimed> {
  return writeRun(store, claim.runId, async (tx, run) => {
    const id = claim.wait ?? (await onlyOpenWait(tx, run.id));
    const query = tx.selectFrom('waits').selectAll().where('run_id', '=', run.id).where('id', '=', id);
    const row = /^\w+$/.test(id) ? await query.executeTakeFirst() : undefined;
    if (!row) throw new Refusal('not_found', `Run ${run.id} has no wait ${JSON.stringify(id)}.`);
    if (row.resolution && row.claimant === claim.claimant) {
      return { wait: id, resolution: await loadValue<Resolution>(tx, run.id, row.resolution) };
    }
    if (row.state !== 'open') throw new Refusal('already_answered', `Wait ${id} has already been answered or closed.`);

    const wait = await loadValue<OpenWait>(tx, run.id, row.body);
    const resolution = judge(wait, claim);
    const claimed = { resolution: await saveValue(tx, run.id, resolution), claimant: claim.claimant ?? null };
    const update = tx.updateTable('waits').set({ ...claimed, state: 'claimed', claimed_at: Date.now() });
    await update.where('run_id', '=', run.id).where('id', '=', id).execute();
    const value = 'value' in resolution ? journalledValue(wait, resolution.value) : undefined;
    if (row.call_id && value !== undefined) await settleByAnswer(tx, run.id, row.call_id, value);
    await updateRun(tx, run, { status: 'running' });
    return { wait: id, resolution };
  });
}

async function onlyOpenWait(tx: Db, runId: string): Promise<string> {
  const ids = (await openWaitsOf(tx, runId)).map((wait) => wait.id);
  if (ids.length > 1) throw new Refusal('invalid_answer', `Several waits are open; name one of ${ids.join(', ')}.`);
  if (!ids[0]) throw new Refusal('already_answered', `Run ${runId} has no open wait.`);
  return ids[0];
}

function judge(wait: OpenWait, { resolution, maxSize }: Claim): Resolution {
  if (!('value' in resolution)) return resolution;
  const tooLarge = valueProblem(resolution.value, maxSize);
  if (tooLarge) throw new Refusal('invalid_answer', `The answer ${tooLarge}.`);
  const { value, problems } = conform(wait.schema, resolution.value);
  const misfit = `The answer does not fit wait ${wait.id}`;
  if (problems.length) throw new Refusal('invalid_answer', `${misfit}: ${describeProblems(problems)}.`, problems);
  const badEdits = wait.kind === 'Review' ? reviewProblems(wait.input, value) : [];
  if (badEdits.length) throw new Refusal('invalid_answer', `${misfit}: ${badEdits.join('; ')}`);
  return { value };
}
