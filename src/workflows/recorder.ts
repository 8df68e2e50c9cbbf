import { CancellationScope, condition } from '@temporalio/workflow';
import { type Batch, type KeyedEvent, outputIn } from '../plan/batch.ts';
import type { EventBody } from '../plan/event.ts';
import type { Json } from '../plan/json.ts';
import type { Usage } from '../plan/run.ts';
import { remote } from './activities.ts';
import type { Frame } from './frame.ts';
import { startHooks } from './hooks.ts';
import { showStatus } from './status.ts';
import type { Turn } from './turn.ts';

/** Where an event happens. A node's context is one. */
export interface Place {
  frame: Frame;
  address: string;
  step?: { name: string };
  within?: string;
}

export interface Delivery {
  batch: Batch;
  /** Call it once the store has the batch. */
  confirm(): void;
}

const shortestSharedText = 200;

/** Many steps pass their feed on as it is, and a batch must not grow by its size for each of them. */
function withOutputsShared(events: KeyedEvent[]): KeyedEvent[] {
  const firsts = new Map<Json, string>();
  return events.map((keyed) => {
    const output = outputIn(keyed);
    if (typeof output === 'string' ? output.length < shortestSharedText : typeof output !== 'object' || !output)
      return keyed;
    const outputOf = firsts.get(output);
    if (outputOf !== undefined) return { ...keyed, event: { ...keyed.event, output: null }, outputOf } as KeyedEvent;
    firsts.set(output, keyed.key);
    return keyed;
  });
}

/** Gets a turn's events to the store, in order: on the next call if there is one, else in an activity of their own. */
export class Recorder {
  flushing = false;
  /** The names that the store has for large values. Only a saving, so a continue-as-new may forget them. */
  readonly hashes = new WeakMap<object, string>();
  #confirmed = 0;
  /** How many of the unconfirmed events are on their way. */
  #sent = 0;
  #saidWaiting = false;

  constructor(private readonly turn: Turn) {}

  emit(place: Place, body: EventBody, journal?: KeyedEvent['journal']): void {
    const { frame, address, step, within } = place;
    const { turn } = this.turn.state.opening;
    frame.events = (frame.events ?? 0) + 1;
    const output = 'output' in body ? body.output : null;
    const outputHash = typeof output === 'object' && output !== null ? this.hashes.get(output) : undefined;
    const event = {
      ...body,
      ...(outputHash && { output: null }),
      time: new Date().toISOString(),
      turn,
      step: step?.name,
      within,
    };
    // A lost task may have ended a step that a cancel then finds open. The first end stands.
    const kind = body.type === 'step.completed' || body.type === 'step.failed' ? 'end' : body.type;
    const key = `${turn}:${address}:${frame.events}:${kind}`;
    this.turn.state.events.push({ key, event: address ? { ...event, address } : event, outputHash, journal });
  }

  get usage(): Usage {
    const { account, priced } = this.turn.state;
    const { Calls, Rounds, Tokens, Cost, MemoryProbes, Duration } = account.spent;
    const cost = priced ? Math.round(Cost * 1e9) / 1e9 : null;
    return { calls: Calls, rounds: Rounds, tokens: Tokens, cost, memoryProbes: MemoryProbes, workingMs: Duration };
  }

  /** The events for a call to carry, unless earlier ones are on their way and might be overtaken. */
  ride(): Delivery | undefined {
    return this.#sent === 0 && this.turn.state.events.length > 0 ? this.deliver(false) : undefined;
  }

  /** Every unconfirmed event, and the turn's state. */
  deliver(waiting: boolean): Delivery {
    const { state } = this.turn;
    const events = withOutputsShared(state.events);
    const end = this.#confirmed + events.length;
    this.#sent = events.length;
    const batch: Batch = { turn: state.opening.turn, events };
    if (!state.hook) {
      const { limits } = state.account;
      const budget = Object.keys(limits).length ? { ...limits } : null;
      batch.state = { revision: ++state.revision, waiting, usage: this.usage, budget };
      if (waiting || this.#saidWaiting) showStatus(this.turn, waiting ? 'waiting' : 'running');
      this.#saidWaiting = waiting;
    }
    const confirm = (): void => {
      const count = Math.max(0, end - this.#confirmed);
      state.events.splice(0, count);
      this.#confirmed += count;
      this.#sent -= count;
    };
    return { batch, confirm };
  }

  /** Whenever the turn comes to rest with news that no call has carried, sends it. Ends with the turn. */
  keepFlushing(): Promise<void> {
    const { turn } = this;
    const { state } = turn;
    const hasNews = (): boolean =>
      state.events.length > this.#sent || state.hooks.length > 0 || turn.waiting !== this.#saidWaiting;
    return CancellationScope.nonCancellable(async () => {
      for (;;) {
        await turn.atRest(() => !turn.ending && !turn.handingOver && !turn.dispatcher.holding && hasNews());
        this.flushing = true;
        const hooks = state.hooks.splice(0);
        const { batch, confirm } = this.deliver(turn.waiting);
        await remote().record(state.opening.run.id, { ...batch, hooks: { started: hooks.map((hook) => hook.id) } });
        confirm();
        await startHooks(state.opening, hooks);
        this.flushing = false;
        turn.noteHistory();
      }
    });
  }

  /** Lets a flush in flight finish, so that its hooks start. */
  async drain(): Promise<void> {
    await condition(() => !this.flushing);
  }
}
