import { CancellationScope, condition, workflowInfo } from '@temporalio/workflow';
import type { KeyedEvent } from '../plan/batch.ts';
import type { Json } from '../plan/json.ts';
import type { Ceilings } from '../plan/limits.ts';
import type { ToolDescription } from '../plan/operation.ts';
import type { Plan } from '../plan/plan.ts';
import type { Claimed, Opening } from '../plan/turn.ts';
import type { Account } from './account.ts';
import { Dispatcher } from './calls/dispatch.ts';
import type { Frame } from './frame.ts';
import type { HookStart } from './hooks.ts';
import { Recorder } from './recorder.ts';
import type { Halt } from './stop.ts';
import type { WaitState } from './waits.ts';

/** Signals that have arrived and have not been dealt with. */
export interface Inbox {
  answers: Json[];
  claimed: Claimed[];
  endedChildren: string[];
}

/** Everything that a turn knows, as plain data: what a continue-as-new hands on. */
export interface TurnState {
  opening: Opening;
  /** Set if this is a hook's execution, not a turn's. */
  hook?: HookStart;
  root: Frame;
  /** The workflow's own budget, which counts the turn's usage even if it has no limits. */
  account: Account;
  /** The `TurnDuration` ceiling. */
  clock: Account;
  /** A model with a price has replied. */
  priced: boolean;
  partial: boolean;
  failedAttempts: number;
  /** When the next attempt may start. */
  resumeAt?: number;
  /** When a call last came back. */
  progressAt: number;
  waits: Record<string, WaitState>;
  /** In a rehearsal: by step, the wait that had the scripted grant. */
  granted?: Record<string, string>;
  /** The child runs that are being waited for. Those that are left when the turn ends are cancelled. */
  children: Record<string, true>;
  inbox: Inbox;
  /** How many raw answers have been judged. */
  judged: number;
  /** Events that the store has not confirmed, and hooks that start once it has. */
  events: KeyedEvent[];
  hooks: HookStart[];
  revision: number;
  /** Whether each operation's last calls were quick. */
  quick: Record<string, boolean>;
  /** What MCP servers and tool modules have said of their tools, and callees that were named at run time. */
  described: Record<string, ToolDescription>;
  loaded: Record<string, Plan>;
}

/** One execution's hold on a turn: its state, and what is in flight. */
export class Turn {
  readonly plan: Plan;
  readonly ceilings: Ceilings;
  readonly recorder: Recorder;
  readonly dispatcher: Dispatcher;
  readonly reusable: ReadonlySet<string>;
  /** Activities in flight, other than those that only record events. */
  busy = 0;
  sleepers = 0;
  openWaits = 0;
  /** The size of the inputs of other workers' activities that are in flight. */
  foreignBytes = 0;
  /** No new call starts: the turn continues as new once those in flight are back. */
  leaving = false;
  /** The turn has its result, and only writes that down. */
  ending = false;
  /** Nodes run since the interpreter last let Temporal take over. */
  stretch = 0;
  breathing = false;
  readonly #lookups = new Map<string, Promise<unknown>>();
  #calls = 0;
  #wakings = 0;
  #suggestedAt: number | undefined;

  constructor(readonly state: TurnState) {
    this.plan = state.opening.plans[state.opening.workflow] as Plan;
    this.ceilings = state.opening.settings.ceilings;
    this.reusable = new Set(state.opening.reusable);
    this.openWaits = Object.values(state.waits).filter((wait) => !wait.resolution).length;
    this.recorder = new Recorder(this);
    this.dispatcher = new Dispatcher(this);
  }

  /** The continue-as-new is due now, and carries with it whatever has not been dealt with. */
  get handingOver(): boolean {
    return this.leaving && this.busy === 0;
  }

  /** Nothing is under way but waits. */
  get waiting(): boolean {
    return this.openWaits > 0 && this.busy === 0 && this.sleepers === 0 && !this.leaving;
  }

  /** Runs an activity. The turn never continues as new in the middle of one. */
  async track<T>(activity: () => Promise<T>): Promise<T> {
    this.busy++;
    try {
      return await activity();
    } finally {
      this.busy--;
      this.stretch = 0;
      this.noteHistory();
    }
  }

  /** Runs a look-up once for all the branches that want it at the same time. */
  shared<T>(key: string, lookup: () => Promise<T>): Promise<T> {
    const running = this.#lookups.get(key) ?? this.track(lookup).finally(() => this.#lookups.delete(key));
    this.#lookups.set(key, running);
    return running as Promise<T>;
  }

  /** Takes Temporal's suggestion one task late, since a lost task may be given it only when it runs again. */
  noteHistory(): void {
    const { continueAsNewSuggested, historyLength } = workflowInfo();
    if (continueAsNewSuggested) this.#suggestedAt ??= historyLength;
    if (historyLength > (this.#suggestedAt ?? historyLength)) this.leaving = true;
  }

  noteCall(): void {
    if (++this.#calls >= (this.state.opening.handOverAfter ?? Number.POSITIVE_INFINITY)) this.leaving = true;
  }

  /**
   * Pauses a branch until `ready`, and says whether that came before `deadline`. A continue-as-new may happen during
   * any such pause, so whatever the branch has achieved must be in its frames.
   */
  async until(halt: Halt | undefined, ready: () => boolean, deadline?: number): Promise<boolean> {
    const wakes = (): boolean => {
      const awake = ready() || halt?.halted === true;
      if (awake) this.#wakings++;
      return awake;
    };
    if (deadline === undefined) await condition(wakes);
    else if (!wakes() && deadline > Date.now()) await condition(wakes, deadline - Date.now());
    halt?.check();
    return ready();
  }

  async sleepUntil(halt: Halt, deadline: number): Promise<void> {
    this.sleepers++;
    try {
      await this.until(halt, () => false, deadline);
    } finally {
      this.sleepers--;
      this.noteHistory();
    }
  }

  /** Resolves when `ready` holds at a moment at which no branch can move until Temporal has news. */
  atRest(ready: () => boolean): Promise<void> {
    return CancellationScope.nonCancellable(async () => {
      for (;;) {
        await condition(ready);
        const seen = this.#wakings;
        let checks = 0;
        // False when first asked, so it waits for the round of checks that follows the code now running.
        await condition(() => checks++ > 0);
        if (seen === this.#wakings && ready()) return;
      }
    });
  }
}
