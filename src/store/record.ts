import { type Batch, type KeyedEvent, outputIn } from '../plan/batch.ts';
import { hasEnded, type RunStatus } from '../plan/run.ts';
import type { Db } from './database.ts';
import { digest } from './digest.ts';
import { lookup, type Rows, statement } from './statement.ts';
import { updateRun } from './store.ts';
import type { RunRow, Tables } from './tables.ts';
import { hasParts, Packer, Stored } from './values.ts';
import { closeWaits, isHeldUp, openWait } from './waits.ts';

const longestKey = 200;

const insertEvents = statement((db, rows: Rows<Tables['events']>) => db.insertInto('events').values(rows));
const selectKeys = lookup('events', 'key', ['key']);

/** Appends the events that are new, and brings the run's row and waits in line with them. Gives those events. */
export async function applyBatch(tx: Db, run: RunRow, batch: Batch): Promise<KeyedEvent[]> {
  const { state } = batch;
  // A turn that is over has had its last word, whatever a slow worker still has to say.
  if (state && (batch.turn !== run.turn || hasEnded(run.status))) return [];
  const packer = new Packer();
  const fresh = await unseen(tx, run.id, withOutputs(batch.events, packer));
  const events = [...fresh.values()];
  const rows = Array.from(fresh, ([key, { event, outputHash }], i) => ({
    run_id: run.id,
    seq: run.seq + i + 1,
    key,
    turn: event.turn,
    type: event.type,
    name: nameOf(event),
    body: packer.pack(outputHash ? { ...event, output: new Stored(outputHash) } : event),
  }));
  await insertEvents(tx, rows);

  const change: Partial<RunRow> = { seq: run.seq + rows.length };
  if (state && state.revision >= run.revision) {
    Object.assign(change, { revision: state.revision, usage: JSON.stringify(state.usage) });
    change.budget = JSON.stringify(state.budget);
  }
  for (const [i, keyed] of events.entries()) {
    const writing = project(tx, run, keyed, { seq: run.seq + i + 1, change, packer });
    if (writing) await writing;
  }
  if (state && change.revision !== undefined) change.status ??= await statusOf(tx, run.id, state.waiting);
  await noteHooks(tx, run.id, batch);
  await packer.save(tx, run.id);
  await updateRun(tx, run, change);
  return events;
}

/** Gives each event that shares an earlier one's output that output, by name if it is large. */
function withOutputs(events: KeyedEvent[], packer: Packer): KeyedEvent[] {
  const outputs = new Map(events.map((keyed) => [keyed.key, outputIn(keyed)]));
  const packed = new Map<string, string>();
  return events.map((keyed) => {
    const { outputOf } = keyed;
    if (outputOf === undefined) return keyed;
    const output = outputs.get(outputOf);
    const text = packed.get(outputOf) ?? packer.pack(output);
    packed.set(outputOf, text);
    if (hasParts(text)) return { ...keyed, outputHash: packer.name(text).hash };
    return { ...keyed, event: { ...keyed.event, output } } as KeyedEvent;
  });
}

/** Keys that are kept as they are stay together in their index, so a commit writes few of its pages. */
function storedKey(key: string): string {
  return key.length > longestKey ? digest(key) : key;
}

/** By their keys in the store, in order. */
async function unseen(tx: Db, runId: string, events: KeyedEvent[]): Promise<Map<string, KeyedEvent>> {
  const byKey = new Map(events.map((keyed) => [storedKey(keyed.key), keyed]));
  for (const { key } of await selectKeys(tx, runId, byKey.keys())) byKey.delete(key);
  return byKey;
}

function nameOf(event: KeyedEvent['event']): string | null {
  if (event.type === 'hook.completed') return JSON.stringify({ hook: event.hook });
  const changesStatus = event.type.startsWith('step.') && event.type !== 'step.exhausted';
  return changesStatus && event.within === undefined ? JSON.stringify(event.step) : null;
}

/** Most events change nothing else, and give no promise. */
function project(
  tx: Db,
  run: RunRow,
  { event, journal, outputHash }: KeyedEvent,
  { seq, change, packer }: { seq: number; change: Partial<RunRow>; packer: Packer },
): Promise<void> | undefined {
  switch (event.type) {
    case 'wait.raised':
      return openWait(tx, run, { wait: event.wait, body: packer.pack(event.wait), seq, journal });
    case 'wait.answered':
      return closeWaits(tx, run.id, event.wait);
    case 'model.replied':
      if (event.scripted) change.scripted = 1;
      return undefined;
    case 'turn.ended':
      change.status = event.status;
      change.output = packer.pack(outputHash ? new Stored(outputHash) : event.output);
      change.partial = Number(event.partial);
      change.error = JSON.stringify(event.error);
      return closeWaits(tx, run.id);
    default:
      return undefined;
  }
}

async function statusOf(tx: Db, runId: string, waiting: boolean): Promise<RunStatus> {
  return waiting && (await isHeldUp(tx, runId)) ? 'waiting' : 'running';
}

async function noteHooks(tx: Db, runId: string, { hooks }: Batch): Promise<void> {
  const row = (id: string, ended: number): Tables['hooks'] => ({ run_id: runId, id, ended, started_at: Date.now() });
  for (const id of hooks?.started ?? []) {
    const insert = tx.insertInto('hooks').values(row(id, 0));
    await insert.onConflict((clash) => clash.doNothing()).execute();
  }
  for (const id of hooks?.ended ?? []) {
    const insert = tx.insertInto('hooks').values(row(id, 1));
    await insert.onConflict((clash) => clash.columns(['run_id', 'id']).doUpdateSet({ ended: 1 })).execute();
  }
}
