import type { KeyedEvent } from '../plan/batch.ts';
import type { RunEvent } from '../plan/event.ts';
import { type EndedStatus, hasEnded, type RunError, type Usage } from '../plan/run.ts';
import type { Db } from './database.ts';
import { applyBatch } from './record.ts';
import { type Store, updateRun, writeRun } from './store.ts';
import type { RunRow } from './tables.ts';
import { loadValues } from './values.ts';
import { closeWaits } from './waits.ts';

/** Ends a turn that no interpreter will end, and with it each step that it left open. */
export function closeTurn(
  store: Store,
  { id, turn }: Pick<RunRow, 'id' | 'turn'>,
  status: EndedStatus,
  error: RunError,
): Promise<void> {
  return writeRun(store, id, async (tx, run) => {
    if (run.turn !== turn || hasEnded(run.status)) return;
    const time = new Date().toISOString();
    const usage = JSON.parse(run.usage) as Usage;
    const events = await stepEndings(tx, run, error, time);
    const ended = { type: 'turn.ended', status, output: null, partial: false, error, usage, time, turn } as const;
    await applyBatch(tx, run, { turn, events: [...events, { key: `${turn}:closed`, event: ended }] });
  });
}

/** A turn that is being cancelled takes no more answers, even before a worker hears of it. */
export function stopWaiting(store: Store, { id, turn }: Pick<RunRow, 'id' | 'turn'>): Promise<void> {
  return writeRun(store, id, async (tx, run) => {
    if (run.turn !== turn || hasEnded(run.status)) return;
    await closeWaits(tx, id);
    await updateRun(tx, run, { status: 'running' });
  });
}

/** A `step.failed` for each step that the store has as open, innermost first. */
export async function stepEndings(tx: Db, run: RunRow, error: RunError, time: string): Promise<KeyedEvent[]> {
  const { turn } = run;
  return (await openSteps(tx, run)).reverse().map(({ step, address, within }) => ({
    key: `${turn}:${address}:closed`,
    event: { type: 'step.failed', error, time, turn, step, address, within },
  }));
}

async function openSteps(tx: Db, run: RunRow): Promise<RunEvent[]> {
  const query = tx.selectFrom('events').select('body').where('run_id', '=', run.id).where('turn', '=', run.turn);
  const rows = await query
    .where('type', 'in', ['step.started', 'step.completed', 'step.skipped', 'step.failed'])
    .orderBy('seq')
    .execute();
  const open = new Map<string | undefined, RunEvent>();
  const bodies = rows.map((row) => row.body);
  for (const event of await loadValues<RunEvent>(tx, run.id, bodies)) {
    if (event.type === 'step.started' && !event.address?.startsWith('hook:')) open.set(event.address, event);
    else open.delete(event.address);
  }
  return [...open.values()];
}
