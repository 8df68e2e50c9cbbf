import { builtins } from '../../plan/builtins/registry.ts';
import { type CallOrder, callId, type GroupOutcome, type Outcome, type ToolRequest } from '../../plan/call.ts';
import { shortHash } from '../../plan/short-hash.ts';
import { local, remote, storeTimeoutMs } from '../activities.ts';
import { showDetails } from '../status.ts';
import type { Turn } from '../turn.ts';
import { runForeign } from './foreign.ts';

interface Held {
  order: CallOrder<ToolRequest>;
  label: string;
  /** Calls with the same target are expected to take about as long. */
  target: string;
  computes: boolean;
  resolve(outcome: Outcome | Promise<Outcome>): void;
}

const longestModelCallMs = 3_600_000;
/** A call is quick if it takes less than this, and a little more for each call that was made with it. */
const quickMs = 100;
const quickMsPerCall = 2;
/** So many calls of a target that is not known yet go in one activity. */
const smallestGroup = 4;
/** How long local activities may keep a workflow task open: a cancel waits for it, and so do other calls' commands. */
const chainAloneMs = 1000;
const chainBesideMs = 100;
const longestChain = 500;

/**
 * The one place where calls leave the workflow. It picks the cheapest lane that keeps the promises:
 * - an activity of its own for a model request, and for a tool that is slow or not known yet;
 * - one activity for several calls of a quick tool;
 * - a local activity for built-ins that only compute, and for quick tools while nothing else is under way. A lost
 *   workflow task then runs again with no news that could change its course, and finds each outcome in the journal.
 */
export class Dispatcher {
  #held: Held[] = [];
  #inLocal = false;
  /** The local activities since a call last ended the workflow task. */
  #chain: { from: number; to: number; length: number } | undefined;
  #clockRead = false;

  constructor(private readonly turn: Turn) {}

  /** Tool calls are about to leave, and can carry the events. */
  get holding(): boolean {
    return this.#held.length > 0;
  }

  /** A lost task would read another time, so this one must be in the history before a call can carry that time out. */
  noteClockRead(): void {
    this.#clockRead = true;
  }

  /** The workflow task may still run local activities. */
  get chaining(): boolean {
    return this.holding || this.#inLocal;
  }

  dispatch(order: CallOrder, label: string): Promise<Outcome> {
    return this.turn.track(() => {
      const { request } = order;
      if (request.kind === 'model') {
        if (this.turn.busy === 1) this.#chain = undefined;
        return this.#alone(order, label);
      }
      const { locator } = request;
      if (locator.kind === 'activity')
        return runForeign(this.turn, { ...order, request }, locator, namingOf(order, label));
      const computes = locator.kind === 'builtin' && !builtins.get(locator.name)?.reachesOut;
      const target = locator.kind === 'http' ? `${locator.method} ${locator.url}` : JSON.stringify(locator);
      return new Promise((resolve) => {
        // Held until every branch has come to rest, so that calls which are ready together are seen together.
        if (this.#held.push({ order: { ...order, request }, label, target, computes, resolve }) > 1) return;
        void this.turn.atRest(() => !this.#inLocal).then(() => this.#release());
      });
    });
  }

  #release(): void {
    const { turn } = this;
    const held = this.#held.splice(0);
    const isQuick = ({ target, computes }: Held): boolean | undefined =>
      turn.state.quick[target] ?? (computes || undefined);
    const isAlone = turn.busy === held.length && turn.openWaits + turn.sleepers === 0 && held.every(isQuick);
    const { from = 0, to = 0, length = 0 } = this.#chain ?? {};
    const mayChain = !this.#clockRead && to - from < (isAlone ? chainAloneMs : chainBesideMs) && length < longestChain;
    // The turn is at rest, so with no local activity the task ends here.
    this.#clockRead = false;

    const here: Held[] = [];
    const groups = new Map<string, Held[]>();
    for (const call of held) {
      if (mayChain && (isAlone || (call.computes && isQuick(call)))) here.push(call);
      else groups.set(call.target, [...(groups.get(call.target) ?? []), call]);
    }
    for (const group of groups.values()) {
      const quick = group.map(isQuick)[0];
      if (group.length >= (quick ? 2 : smallestGroup) && quick !== false) this.#together(group, 'remote');
      else for (const call of group) call.resolve(this.#timed(call));
    }
    if (here.length) this.#together(here, isAlone ? 'alone' : 'beside');
    else this.#chain = undefined;
  }

  async #alone(order: CallOrder, label: string): Promise<Outcome> {
    const { request } = order;
    const delivery = this.turn.recorder.ride();
    const timeoutMs = request.kind === 'tool' ? request.timeoutMs : longestModelCallMs;
    const activities = remote({ ...namingOf(order, label), startToCloseTimeout: timeoutMs + storeTimeoutMs });
    const carrying = { ...order, batch: delivery?.batch };
    showDetails(this.turn);
    const outcome = await (request.kind === 'tool'
      ? activities.callTool({ ...carrying, request })
      : activities.callModel({ ...carrying, request }));
    delivery?.confirm();
    return outcome;
  }

  async #timed({ order, label, target }: Held): Promise<Outcome> {
    const outcome = await this.#alone(order, label);
    this.turn.state.quick[target] = outcome.endedAt - outcome.startedAt < quickMs;
    return outcome;
  }

  #together(calls: Held[], lane: 'remote' | 'alone' | 'beside'): void {
    const outcomes = this.#send(calls, lane);
    for (const [index, { order, label, resolve }] of calls.entries()) {
      resolve(outcomes.then((all) => all[index] ?? this.#alone(order, label)));
    }
  }

  async #send(calls: Held[], lane: 'remote' | 'alone' | 'beside'): Promise<GroupOutcome> {
    const [first] = calls as [Held];
    // Beside other work, a lost task may take another course, so its events must not reach the store ahead of it.
    const delivery = lane === 'beside' ? undefined : this.turn.recorder.ride();
    const orders = calls.map(({ order }, index) => (index ? order : { ...order, batch: delivery?.batch }));
    const labels = [...new Set(calls.map(({ label }) => label))].join(', ').slice(0, 150);
    const summary = calls.length > 1 ? `${labels} (${calls.length} calls)` : labels;
    let outcomes: GroupOutcome;
    if (lane === 'remote') outcomes = await remote(namingOf(first.order, summary)).callTools(orders);
    else {
      this.#inLocal = true;
      outcomes = await local('callTools', summary, orders).finally(() => {
        this.#inLocal = false;
      });
      const done = outcomes.filter((outcome) => outcome !== null);
      // Only journalled times count, so a lost task that runs again chains exactly as far as it had.
      const from = Math.min(this.#chain?.from ?? Number.POSITIVE_INFINITY, ...done.map(({ startedAt }) => startedAt));
      const to = Math.max(this.#chain?.to ?? 0, ...done.map(({ endedAt }) => endedAt));
      this.#chain = { from, to, length: (this.#chain?.length ?? 0) + 1 };
    }
    delivery?.confirm();
    this.#judge(calls, outcomes);
    return outcomes;
  }

  /** A target is quick if most of its calls were. */
  #judge(calls: Held[], outcomes: GroupOutcome): void {
    const limit = quickMs + quickMsPerCall * calls.length;
    const votes = new Map<string, number>();
    for (const [index, { target }] of calls.entries()) {
      const outcome = outcomes[index];
      votes.set(target, (votes.get(target) ?? 0) + (outcome && outcome.endedAt - outcome.startedAt < limit ? 1 : -1));
    }
    for (const [target, vote] of votes) this.turn.state.quick[target] = vote >= 0;
  }
}

/** Replay compares activities' ids, so a change in the order of calls is noticed. */
function namingOf(order: CallOrder, summary: string): { activityId: string; summary: string } {
  const id = callId(order);
  return { activityId: id.length > 200 ? `${id.slice(0, 180)}~${shortHash(id)}` : id, summary: summary.slice(0, 180) };
}
