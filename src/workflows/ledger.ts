import type { Outcome } from '../plan/call.ts';
import { own } from '../plan/json.ts';
import { type Counter, costOf, type Price } from '../plan/limits.ts';
import { leastOutput } from '../plan/message.ts';
import { noPriceMessage } from '../plan/models.ts';
import { type Allowance, addWork, left, timeLeft } from './account.ts';
import type { Context } from './context.ts';
import { exhaust, noteRecorded, recordExhaustion } from './exhaustion.ts';
import { failed } from './stop.ts';
import { hasUndecided } from './waits.ts';

/** What one try asks of the budgets. */
export interface Need {
  units: ('Calls' | 'Rounds' | 'MemoryProbes')[];
  /** For a model request: its estimated input, and the most output that it wants. */
  model?: { models: string[]; input: number; output: number };
}

export interface Reservation {
  /** The output that a model request may ask for, and the budget that made it less than was wanted. */
  output: number;
  cappedBy?: Shortage;
  timeLeftMs: number | undefined;
  /** Books what the try really spent. With no outcome, the units stay spent and the rest is freed. */
  settle(outcome?: Outcome): void;
}

export interface Shortage {
  allowance: Allowance;
  counter: Counter;
  limit: number | undefined;
}

/** Keeps the commands of one workflow task, and the activities pending, well inside Temporal's limits. */
const mostInFlight = 400;

function allowancesOf({ allowances, region }: Context): Allowance[] {
  const [clock, ...budgets] = allowances;
  return clock ? [clock, region, ...budgets] : [region];
}

function shortage(allowance: Allowance, counter: Counter): Shortage {
  return { allowance, counter, limit: allowance.account.limits[counter] };
}

/** The dearest prices among the models that a request may reach. */
function priceOf(context: Context, models: string[]): Price {
  const price = { Input: 0, Output: 0 };
  if (!context.allowances.some(({ account }) => account.limits.Cost !== undefined)) return price;
  for (const model of models) {
    const known = own(context.turn.state.opening.settings.prices, model);
    if (!known) throw failed('no_price', noPriceMessage(model));
    price.Input = Math.max(price.Input, known.Input);
    price.Output = Math.max(price.Output, known.Output);
  }
  return price;
}

interface Quote {
  /** The outermost budget that refuses. */
  refused?: Shortage;
  cappedBy?: Shortage;
  output: number;
  hold: { Tokens: number; Cost: number };
  /** Enough is left, but requests in flight hold it. */
  crowded: boolean;
}

function quote(allowances: Allowance[], need: Need, price: Price): Quote {
  const { input = 0, output: wanted = 0 } = need.model ?? {};
  const result: Quote = { output: wanted, hold: { Tokens: 0, Cost: 0 }, crowded: false };
  for (const allowance of allowances) {
    const { account } = allowance;
    const short = left(account, 'Duration') <= 0 ? 'Duration' : need.units.find((unit) => left(account, unit) < 1);
    if (short) return { ...result, refused: shortage(allowance, short) };
    if (!need.model) continue;
    const dollars = left(account, 'Cost') - costOf(price, input, 0);
    const affordable = dollars < 0 ? 0 : price.Output ? Math.floor((dollars * 1e6) / price.Output) : wanted;
    const rooms = [['Tokens', left(account, 'Tokens') - input] as const, ['Cost', affordable] as const];
    for (const [counter, room] of rooms) {
      if (room < Math.min(leastOutput, wanted)) return { ...result, refused: shortage(allowance, counter) };
      if (room < result.output) Object.assign(result, { output: room, cappedBy: shortage(allowance, counter) });
    }
  }
  result.hold = { Tokens: input + result.output, Cost: costOf(price, input, result.output) };
  result.crowded = allowances.some(({ account, held }) =>
    (['Tokens', 'Cost'] as const).some(
      (unit) => held[unit] > 0 && held[unit] + result.hold[unit] > left(account, unit),
    ),
  );
  return result;
}

/**
 * Takes what a try needs from every budget around it, before the try starts, and applies the policy of one that
 * refuses. Gives nothing for a read of memory that has closed.
 */
export async function reserve(context: Context, need: Need): Promise<Reservation | undefined> {
  const { turn, halt } = context;
  const allowances = allowancesOf(context);
  const price = priceOf(context, need.model?.models ?? []);
  // A policy applies once the calls already reserved have finished, and an interrupted one has not.
  const isUnsettled = ({ inFlight, owner, policy }: Allowance): boolean =>
    inFlight.size > 0 || (policy?.kind !== 'Wait' && hasUndecided(turn, owner));
  const mustQueue = ({ refused, crowded }: Quote): boolean =>
    refused ? isUnsettled(refused.allowance) : crowded || allowances.some((allowance) => timeLeft(allowance) <= 0);
  const isFull = (): boolean => turn.leaving || (allowances[0]?.inFlight.size ?? 0) >= mostInFlight;
  for (;;) {
    halt.check();
    if (need.units.includes('MemoryProbes') && isMemoryClosed(context)) return undefined;
    const offer = quote(allowances, need, price);
    if (isFull() || mustQueue(offer))
      await turn.until(halt, () => !isFull() && !mustQueue(quote(allowances, need, price)));
    else if (offer.refused) await exhaust(context, offer.refused.allowance, offer.refused.counter);
    else return take(context, allowances, need, offer);
  }
}

function take(context: Context, allowances: Allowance[], need: Need, { hold, output, cappedBy }: Quote): Reservation {
  const timeLeftMs = Math.min(...allowances.map(timeLeft));
  const flights = allowances.map((allowance) => {
    for (const unit of need.units) allowance.account.spent[unit]++;
    allowance.held.Tokens += hold.Tokens;
    allowance.held.Cost += hold.Cost;
    const flight = { at: Date.now(), spent: allowance.account.spent.Duration };
    allowance.inFlight.add(flight);
    return { allowance, flight };
  });

  function settle(outcome?: Outcome): void {
    const used = outcome && need.model ? usageOf(context, outcome) : { Tokens: 0, Cost: 0 };
    // What such a request used is not known, so its reservation stands, as far as a limit made it hold anything.
    const lost = outcome ? unreported(outcome) : 0;
    const neverSent = !need.model && outcome?.failure?.delivery === 'unsent';
    for (const { allowance, flight } of flights) {
      const { account, held } = allowance;
      allowance.inFlight.delete(flight);
      for (const unit of ['Tokens', 'Cost'] as const) {
        held[unit] = allowance.inFlight.size ? held[unit] - hold[unit] : 0;
        account.spent[unit] += used[unit] + (account.limits[unit] === undefined ? 0 : lost * hold[unit]);
      }
      if (neverSent) for (const unit of need.units) account.spent[unit]--;
      if (outcome) addWork(allowance, outcome.startedAt, outcome.endedAt);
    }
  }
  return { output, cappedBy, timeLeftMs: Number.isFinite(timeLeftMs) ? timeLeftMs : undefined, settle };
}

/** How many of a try's requests were lost, cut off or given up on before their provider said what they used. */
function unreported({ lost = 0, failure, model }: Outcome): number {
  const silent = model?.failures.filter(
    (tried) => tried.failure.code === 'timeout' && !model.usage.some((used) => used.model === tried.model),
  );
  return lost + Number(failure?.code === 'out_of_time') + (silent?.length ?? 0);
}

function usageOf({ turn: { state } }: Context, outcome: Outcome): { Tokens: number; Cost: number } {
  const used = { Tokens: 0, Cost: 0 };
  for (const { model, input, output } of outcome.model?.usage ?? []) {
    const price = own(state.opening.settings.prices, model);
    used.Tokens += input + output;
    used.Cost += price ? costOf(price, input, output) : 0;
    state.priced ||= price !== undefined;
  }
  return used;
}

/** Charges one call for work whose own calls are charged as they happen. */
export async function chargeCall(context: Context): Promise<void> {
  (await reserve(context, { units: ['Calls'] }))?.settle();
}

/** A reply that a budget cut off is that budget's exhaustion, unless it has been granted more since. */
export async function exhaustCap(context: Context, { allowance, counter, limit }: Shortage): Promise<void> {
  await context.turn.until(context.halt, () => allowance.inFlight.size === 0);
  if (allowance.account.limits[counter] === limit) await exhaust(context, allowance, counter);
}

/** Whether memory is closed to this read. That is recorded as running out, and no policy applies. */
function isMemoryClosed(context: Context): boolean {
  const closed = context.allowances.find(({ account }) => left(account, 'MemoryProbes') < 1);
  if (closed && noteRecorded(closed, 'MemoryProbes')) {
    const { limits, spent } = closed.account;
    const exhaustion = { counter: 'MemoryProbes', limit: limits.MemoryProbes ?? 0, spent: spent.MemoryProbes };
    recordExhaustion(context, { ...exhaustion, policy: null }, closed.ownerStep);
  }
  return closed !== undefined;
}
