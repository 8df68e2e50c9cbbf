import type { Budget, Counter, Policy } from '../plan/limits.ts';

/** A budget's part of the ledger, as plain data. */
export interface Account {
  /** The declared budget, plus what people have granted. */
  limits: Budget;
  spent: Record<Counter, number>;
  /** The recent stretches of working time, in order and apart. `spent.Duration` includes them. */
  spans: [number, number][];
  /** The `Clarification` that the blocked branches share. */
  asking?: { wait: string; counter: Counter };
  /** The limits whose running out has been recorded. */
  recorded: string[];
}

/** An account in use: who owns it, and what the calls in flight hold of it. */
export interface Allowance {
  account: Account;
  declared: Budget;
  /** The address of the node that the policy applies to. */
  owner: string;
  ownerStep?: string;
  policy?: Policy;
  /** Set if the limit is one of the deployment's ceilings. */
  ceiling?: 'Rounds' | 'TurnDuration';
  held: { Tokens: number; Cost: number };
  /** Oldest first: when each was dispatched, and the working time spent by then. */
  inFlight: Set<{ at: number; spent: number }>;
}

export function openAccount(limits: Budget): Account {
  const spent = { Calls: 0, Rounds: 0, Duration: 0, MemoryProbes: 0, Tokens: 0, Cost: 0 };
  return { limits: { ...limits }, spent, spans: [], recorded: [] };
}

export function allowance(terms: Omit<Allowance, 'held' | 'inFlight'>): Allowance {
  return { ...terms, held: { Tokens: 0, Cost: 0 }, inFlight: new Set() };
}

export function left({ limits, spent }: Account, counter: Counter): number {
  return (limits[counter] ?? Number.POSITIVE_INFINITY) - spent[counter];
}

/** The working time that is left, if the oldest call in flight has been running since it was dispatched. */
export function timeLeft({ account, inFlight }: Allowance): number {
  const [oldest] = inFlight;
  const unreported = oldest ? oldest.spent + Date.now() - oldest.at - account.spent.Duration : 0;
  return left(account, 'Duration') - Math.max(0, unreported);
}

/** Adds a stretch of working time. What overlaps earlier work counts once. */
export function addWork({ account, inFlight }: Allowance, start: number, end: number): void {
  const { spans, spent } = account;
  let after = spans.length;
  while ((spans[after - 1]?.[0] ?? Number.NEGATIVE_INFINITY) > end) after--;
  let first = after;
  while ((spans[first - 1]?.[1] ?? Number.NEGATIVE_INFINITY) >= start) first--;
  const merged: [number, number] = [start, Math.max(start, end)];
  for (const [from, to] of spans.slice(first, after)) {
    merged[0] = Math.min(merged[0], from);
    merged[1] = Math.max(merged[1], to);
    spent.Duration -= to - from;
  }
  spans.splice(first, after - first, merged);
  spent.Duration += merged[1] - merged[0];
  // With nothing in flight, no later report can overlap these.
  if (inFlight.size === 0) spans.length = 0;
}
