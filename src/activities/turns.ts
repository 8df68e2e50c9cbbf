import type { Batch, KeyedEvent } from '../plan/batch.ts';
import type { Conversation } from '../plan/conversation.ts';
import type { Failure } from '../plan/failure.ts';
import type { Json } from '../plan/json.ts';
import { Refusal } from '../plan/refusal.ts';
import { hasEnded, runError } from '../plan/run.ts';
import type { Opening, TurnStart } from '../plan/turn.ts';
import { admitRun } from '../store/admission.ts';
import { closeTurn, stepEndings } from '../store/closing.ts';
import { appendMessages } from '../store/messages.ts';
import { admitTurn } from '../store/next-request.ts';
import { openingOf } from '../store/opening.ts';
import { findRun, updateRun, writeRun } from '../store/store.ts';
import type { RunRow } from '../store/tables.ts';
import { getLatest } from '../store/versions.ts';
import { recordWith } from './recording.ts';
import { persist, type Services } from './services.ts';

export interface OpenRequest extends TurnStart {
  runId: string;
  workflow: string;
  /** The first Temporal run id of the execution that asks. */
  execution: string;
  /** For a start that no client has admitted. */
  input?: Json;
}

/** Runs `work`, and gives a refusal back as a failure. */
export async function orFailure<T>(work: () => Promise<T>): Promise<T | { failure: Failure }> {
  try {
    return await persist(work);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return { failure: { code: error.code, message: error.message, retryable: false } };
  }
}

/** Gives an execution its turn. It gets no opening if the turn is another execution's, or is over. */
export async function openTurn(
  services: Services,
  request: OpenRequest,
): Promise<{ opening?: Opening } | { failure: Failure }> {
  const { store, config, handOverAfter } = services;
  const opened = await orFailure<{ opening?: Opening }>(async () => {
    const run = request.turn === undefined ? await admitRaw(services, request) : await takeTurn(services, request);
    if (run.execution !== request.execution) return {};
    return { opening: { ...(await openingOf(store.db, run, config)), handOverAfter } };
  });
  const { runId: id, turn } = request;
  if ('failure' in opened && turn !== undefined)
    await orFailure(() => closeTurn(store, { id, turn }, 'failed', runError(opened.failure)));
  return opened;
}

/** A lost task that opens the turn again must take the same lanes, so what the worker knows is pinned with the turn. */
function takeTurn({ store, quick }: Services, { runId, turn, execution }: OpenRequest): Promise<RunRow> {
  return writeRun(store, runId, async (tx, run) => {
    if (run.turn === turn && run.execution === null && !hasEnded(run.status))
      await updateRun(tx, run, { execution, status: 'running', quick: JSON.stringify(quick.find(run.version) ?? {}) });
    return run;
  });
}

/** A start by a plain Temporal client or a Schedule is checked and recorded like any other. */
async function admitRaw(
  { store, config }: Services,
  { runId: id, workflow, execution, input, schedule }: OpenRequest,
): Promise<RunRow> {
  if (id.includes('/hook/') || id.includes('\0'))
    throw new Refusal('invalid_input', 'A run cannot have this Workflow Id.');
  const earlier = await findRun(store.db, id);
  if (earlier?.execution === execution) return earlier;
  if (earlier && earlier.workflow !== workflow)
    throw new Refusal('conflict', `The run ${id} belongs to ${earlier.workflow}.`);
  if (earlier) return admitTurn(store, config, id, { request: { input }, options: {}, execution });
  const version = await getLatest(store.db, workflow);
  const kind = schedule === undefined ? undefined : 'Schedule';
  const row = { execution, status: 'running' } as const;
  return admitRun(store, config, { id, version, request: { input, trigger: schedule }, kind, options: {}, row });
}

/** Stores a turn's last events, and the conversation that the next turn starts from. */
export async function endTurn(
  services: Services,
  runId: string,
  batch: Batch,
  { head, pending, length, tokens }: Pick<Conversation, 'head' | 'pending' | 'length' | 'tokens'>,
  quick: Opening['quick'],
): Promise<void> {
  const last = await reconciled(services, runId, batch);
  await recordWith(services, runId, last, async (tx, run) => {
    if (run.turn !== batch.turn) return;
    services.quick.set(run.version, quick);
    await updateRun(tx, run, {
      conversation: JSON.stringify({ head: await appendMessages(tx, runId, head, pending), length, tokens }),
    });
  });
}

/**
 * A cancel or the lost-turn check can overtake a workflow task that was lost after its local activities had stored
 * events, which leaves the store ahead of the interpreter. So the steps that they end are those that the store has as open.
 */
async function reconciled(services: Services, runId: string, batch: Batch): Promise<Batch> {
  const ended = batch.events.at(-1);
  if (ended?.event.type !== 'turn.ended') return batch;
  const { status, error, time } = ended.event;
  if (!error || (status !== 'cancelled' && error.code !== 'turn_lost')) return batch;
  const isCutShort = ({ event }: KeyedEvent): boolean =>
    event.type === 'step.failed' && event.error.code === error.code;
  const before = { ...batch, events: batch.events.slice(0, -1).filter((keyed) => !isCutShort(keyed)) };
  const endings = await recordWith(services, runId, before, (tx, run) => stepEndings(tx, run, error, time));
  return { ...batch, events: [...endings, ended] };
}
