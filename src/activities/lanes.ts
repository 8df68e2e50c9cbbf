import { setTimeout as sleep } from 'node:timers/promises';
import { Context } from '@temporalio/activity';
import { RawValue } from '@temporalio/common';
import { type CallOrder, callId, type GroupOutcome, type Outcome, type ToolRequest } from '../plan/call.ts';
import { Refusal } from '../plan/refusal.ts';
import { beatFor, findTraces, type Trace } from '../store/journal.ts';
import { Packer, Stored } from '../store/values.ts';
import { storedPayload } from '../temporal/codec.ts';
import { type Call, journalled } from './call.ts';
import { CallJournal, entryOf } from './call-journal.ts';
import { isOver } from './call-limit.ts';
import { recordWith } from './recording.ts';
import { persist, type Services } from './services.ts';
import { performTool } from './tool-call.ts';

/** How long a group of calls holds its activity: this, and a little more for each call. */
const holdMs = 250;
const holdMsPerCall = 4;
const beatMs = 1000;
/** A lingering call whose beats stop for this long has been lost with its worker. */
const silenceMs = 5000;
const pollMs = 50;

function keyOf(order: CallOrder): string {
  return `${order.run.id}\n${callId(order)}`;
}

/**
 * An activity's result. Where it holds values that the journal has stored, it names them, which spares the codec from
 * reading them all again.
 */
function asResult<T extends Outcome | GroupOutcome>(runId: string, result: T): T {
  const named = (outcome: Outcome | null): unknown =>
    outcome?.hash ? { ...outcome, value: new Stored(outcome.hash) } : outcome;
  const outcomes: GroupOutcome = Array.isArray(result) ? result : [result];
  if (!outcomes.some((outcome) => outcome?.hash)) return result;
  const packer = new Packer();
  const packed = packer.pack(Array.isArray(result) ? result.map(named) : named(result));
  return packer.size > 0 ? result : (RawValue.fromPayload(storedPayload(runId, packed)) as unknown as T);
}

/** Makes a call in an activity of its own, or waits for it if it is lingering here or on another worker. */
export async function callAlone(services: Services, order: CallOrder, perform: Call['perform']): Promise<Outcome> {
  const activity = Context.current();
  const id = callId(order);
  const here = services.lingering.get(keyOf(order));
  const look = async (): Promise<Trace | undefined> =>
    (await persist(() => findTraces(services.store.db, order.run.id, [id]))).get(id);
  const journal = new CallJournal(services, order);
  if (here) {
    const [outcome] = await Promise.race([Promise.all([here, journal.carry()]), activity.cancelled]);
    return asResult(order.run.id, outcome);
  }

  let trace = await look();
  for (let heardAt = Date.now(); trace?.beats && !trace.outcome && Date.now() - heardAt < silenceMs; ) {
    const { beats } = trace;
    await activity.sleep(pollMs);
    trace = await look();
    if (trace?.beats !== beats) heardAt = Date.now();
  }
  return asResult(order.run.id, await journalled(services, journal, { order, perform, trace }));
}

/**
 * Makes tool calls together. One that is not done soon *lingers*: it goes on outside the activity, so that it holds up
 * neither the others nor a cancel, and the interpreter gives it an activity of its own that waits for it.
 */
export async function callTools(services: Services, orders: CallOrder<ToolRequest>[]): Promise<GroupOutcome> {
  const [first] = orders;
  if (!first) return [];
  const traces = await persist(() => findTraces(services.store.db, first.run.id, orders.map(callId)));
  const outcomes: GroupOutcome = orders.map(() => null);
  // A lingering call holds no slot, so when a service hangs, further calls must queue for activities of their own.
  const isSwamped = services.lingering.size >= services.slots;
  const journal = new CallJournal(services, first);
  let abandon = (_reason: unknown): void => {};
  const abandoned = new Promise<never>((_, reject) => {
    abandon = reject;
  });
  abandoned.catch(() => {});
  const calls = orders.flatMap((order, index) => {
    const trace = traces.get(callId(order));
    if (!trace?.outcome && (trace?.beats || isSwamped)) return [];
    const perform: Call['perform'] = ({ signal }) => performTool(services, order, signal);
    const made = journalled(services, journal, { order, perform, trace, abandoned }).then((outcome) => {
      outcomes[index] = outcome;
      return outcome;
    });
    // What the journal already has is always waited for, so that a chain which is run again takes the same course.
    return [{ order, index, made, known: trace?.outcome !== undefined }];
  });

  let timer: NodeJS.Timeout | undefined;
  const held = new Promise((resolve) => {
    timer = setTimeout(resolve, holdMs + holdMsPerCall * orders.length);
  });
  await Promise.race([Promise.all(calls.map(({ made }) => made)), held]).finally(() => clearTimeout(timer));
  await Promise.all(calls.filter(({ known }) => known).map(({ made }) => made));
  const result = [...outcomes];
  if (result.includes(null)) {
    const slow = calls.filter(({ index }) => result[index] === null);
    await Promise.all([journal.carry(), ...slow.map(({ order, made }) => linger(services, order, made, abandon))]);
  }
  return asResult(first.run.id, result);
}

/** Keeps telling the store that the call is alive, and gives it up if its turn ends. Resolves after the first beat. */
async function linger(
  services: Services,
  order: CallOrder,
  made: Promise<Outcome>,
  abandon: (reason: unknown) => void,
): Promise<void> {
  const beat = (beats: number): Promise<void> =>
    recordWith(services, order.run.id, undefined, async (tx, run) => {
      if (isOver(run, order)) throw new Refusal('conflict', 'The turn is over.');
      await beatFor(tx, entryOf(order), beats);
    }).catch((error: unknown) => {
      if (error instanceof Refusal) abandon(error);
    });
  const ended = new AbortController();
  const end = (): void => ended.abort();
  void made.then(end, end);
  services.lingering.set(keyOf(order), made);
  await beat(1);
  void (async () => {
    for (let beats = 2; await sleep(beatMs, true, { signal: ended.signal }).catch(() => false); beats++)
      await beat(beats);
    const outcome = await made.catch(() => undefined);
    // An unknown outcome is not journalled, so it is kept for the activity that is on its way to ask for it.
    if (outcome?.failure?.delivery === 'unknown') await beat(0).then(() => sleep(silenceMs, undefined, { ref: false }));
    services.lingering.delete(keyOf(order));
  })();
}
