import type { Batch } from '../plan/batch.ts';
import { type CallOrder, type CallRequest, callId, isRepeatable, type Outcome } from '../plan/call.ts';
import type { Db } from '../store/database.ts';
import { digestOf } from '../store/digest.ts';
import { listAsWritten } from '../store/files.ts';
import { claimCalls, type Entry, findOutcome, settleCalls } from '../store/journal.ts';
import type { RunRow } from '../store/tables.ts';
import { isOver } from './call-limit.ts';
import { Gathering } from './gathering.ts';
import { recordWith } from './recording.ts';
import type { Services } from './services.ts';

interface Claim {
  order: CallOrder;
  entry: Entry;
  ifFirst: number;
}

/** How many have taken the call up; or its outcome, if it has one by now; or that nobody wants it any more. */
type Claimed = number | Outcome | 'over';

export interface Settlement {
  entry: Entry;
  outcome: Outcome;
  /** Stores what belongs with the outcome, in the transaction that journals it, and may add to it. */
  commit?(tx: Db, run: RunRow): Promise<Partial<Outcome>>;
}

/** How long events wait for a call's commit, and an outcome for those of the other calls under way. */
const shareMs = 25;

/** What makes two requests the same. A budget's cap and the reason for a retry do not. */
function fingerprintOf(request: CallRequest): string {
  if (request.kind === 'tool')
    return digestOf([request.locator, request.input, request.sealed, request.resumed, request.returns]);
  const { maxTokens, metered, correction, ...asked } = request;
  return digestOf(asked);
}

export function entryOf(order: CallOrder): Entry {
  const { run, turn, address, ownStep, request } = order;
  return { runId: run.id, id: callId(order), turn, address, ownStep, fingerprint: fingerprintOf(request) };
}

/** One activity's writes. Its calls share statements and commits, and the events that ride on it go with the first. */
export class CallJournal {
  readonly #runId: string;
  #batch: Batch | undefined;
  #underWay = 0;
  #late: NodeJS.Timeout | undefined;
  readonly #claims = new Gathering((claims: Claim[]) => this.#claimAll(claims));
  readonly #outcomes = new Gathering((calls: Settlement[]) => this.#settleAll(calls));

  constructor(
    private readonly services: Services,
    { run, batch }: CallOrder,
  ) {
    this.#runId = run.id;
    this.#batch = batch;
  }

  /** Runs `work` in a transaction, after the events. */
  readonly write = async <T>(work: (tx: Db, run: RunRow) => Promise<T>, light?: boolean): Promise<T> => {
    const result = await recordWith(this.services, this.#runId, this.#batch, work, light);
    this.#batch = undefined;
    return result;
  };

  /** Stores the events, unless that has been done. */
  async carry(): Promise<void> {
    if (this.#batch) await this.write(async () => {});
  }

  claim(claim: Claim): Promise<Claimed> {
    return this.#claims.add(claim, 0);
  }

  callBegan(): void {
    this.#underWay++;
    if (this.#batch) this.#late ??= setTimeout(() => void this.carry().catch(() => {}), shareMs);
  }

  callEnded(): void {
    if (--this.#underWay === 0) clearTimeout(this.#late);
  }

  /** Gives the outcome that stands. */
  settle(call: Settlement): Promise<Outcome> {
    return this.#outcomes.add(call, this.#underWay > 0 ? shareMs : 0);
  }

  #claimAll(claims: Claim[]): Promise<Claimed[]> {
    // A harmless call's claim only counts its pickups, so it can wait for the sync of its outcome.
    const light = claims.every(({ order }) => isRepeatable(order.request));
    return this.write(async (tx, run) => {
      if (claims.some(({ order }) => isOver(run, order))) return claims.map(() => 'over');
      const claimed: Claimed[] = await claimCalls(tx, claims);
      for (const [index, { entry }] of claims.entries()) {
        if (claimed[index] !== 1)
          claimed[index] = (await findOutcome(tx, run.id, entry.id)) ?? (claimed[index] as number);
      }
      return claimed;
    }, light);
  }

  #settleAll(calls: Settlement[]): Promise<Outcome[]> {
    return this.write(async (tx, run) => {
      const whole: Settlement[] = [];
      for (const call of calls)
        whole.push(call.commit ? { ...call, outcome: { ...call.outcome, ...(await call.commit(tx, run)) } } : call);
      const standing = await settleCalls(tx, whole);
      for (const { files } of standing) if (files) await listAsWritten(tx, run.id, files);
      return standing;
    });
  }
}
