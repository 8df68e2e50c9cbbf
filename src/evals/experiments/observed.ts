import type { RunEvent } from '../../plan/event.ts';
import type { Review } from '../../plan/review.ts';
import type { RunError } from '../../plan/run.ts';
import type { Db } from '../../store/database.ts';
import { childrenOf } from '../../store/experiments.ts';
import { readEvents } from '../../store/reading.ts';
import { getRun } from '../../store/store.ts';
import type { Spending } from '../evaluations.ts';
import { isUnrehearsed } from '../evaluators/expected-error.ts';
import { spendingOf } from '../statistics.ts';

const pageSize = 1000;

/** The events of a run, then those of the child runs that it waited for. */
export async function* familyEvents(db: Db, id: string): AsyncGenerator<{ runId: string; event: RunEvent }> {
  const { seq, created_at } = await getRun(db, id);
  let invokes = false;
  for (let after = 0; after < seq; after += pageSize) {
    for (const event of await readEvents(db, id, after, after + pageSize)) {
      invokes ||= event.type === 'step.started' && event.kind === 'action.invoke-workflow';
      yield { runId: id, event };
    }
  }
  for (const child of invokes ? await childrenOf(db, id, created_at) : []) yield* familyEvents(db, child);
}

/** What a run did, over all its turns. */
export interface Observed extends Spending {
  models: string[];
  scripted: boolean;
  /** By operation, the places that called it. The tries of one call share a place. */
  calls: Map<string, Set<string>>;
  /** By step. */
  reviews: Map<string, Review>;
  /** A call with no mock or a wait with no answer, even one whose failure the workflow got over. */
  unrehearsed?: RunError;
}

export async function observe(db: Db, id: string): Promise<Observed> {
  const seen: Omit<Observed, keyof Spending> = { models: [], scripted: false, calls: new Map(), reviews: new Map() };
  const turns: Spending[] = [];
  for await (const { runId, event } of familyEvents(db, id)) {
    if ('error' in event && event.error && isUnrehearsed(event.error)) seen.unrehearsed ??= event.error;
    if (event.type === 'turn.ended') {
      const { tokens, cost, workingMs } = event.usage;
      turns.push({ tokens, cost, ms: workingMs });
    } else if (event.type === 'model.replied') {
      if (!seen.models.includes(event.model)) seen.models.push(event.model);
      seen.scripted ||= event.scripted ?? false;
    } else if (event.type === 'call.completed' || event.type === 'call.failed') {
      const places = seen.calls.get(event.operation) ?? new Set();
      seen.calls.set(event.operation, places.add(`${runId} ${event.turn} ${event.address}`));
    } else if (
      event.type === 'review.routed' &&
      event.step &&
      (!seen.reviews.has(event.step) || (runId === id && !event.within))
    ) {
      seen.reviews.set(event.step, event.review as Review);
    }
  }
  return { ...seen, ...spendingOf(turns) };
}
