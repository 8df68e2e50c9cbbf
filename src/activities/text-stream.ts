import type { CallOrder, ModelOrder } from '../plan/call.ts';
import type { Db } from '../store/database.ts';
import { addDelta } from '../store/deltas.ts';
import type { RunRow } from '../store/tables.ts';
import type { Try } from './call.ts';

const flushMs = 40;
/** A try is taken up four times at most. */
const takings = 4;

/** Passes a reply's text to live readers as it comes, a few writes a second. Losing some of it costs nothing else. */
export class TextStream {
  #attempt: number;
  #text = '';
  #timer: NodeJS.Timeout | undefined;
  #writing: Promise<void> = Promise.resolve();

  constructor(
    private readonly order: CallOrder<ModelOrder>,
    private readonly call: Try,
  ) {
    // Rises over tries, pickups and providers, though not always by one.
    this.#attempt = ((order.try - 1) * takings + call.lost) * order.request.models.length + 1;
  }

  add(text: string): void {
    this.#text += text;
    this.#timer ??= setTimeout(() => {
      const save = this.#take();
      this.#writing = this.#writing.then(() => this.call.write(save, true)).catch(() => {});
    }, flushMs);
  }

  restart(): void {
    this.#take();
    this.#attempt++;
  }

  /** Gives the write of the text that is left, for the transaction that journals the reply. */
  async end(): Promise<(tx: Db, run: RunRow) => Promise<void>> {
    const rest = this.#take();
    await this.#writing;
    return rest;
  }

  #take(): (tx: Db, run: RunRow) => Promise<void> {
    const { turn, step, address, hook } = this.order;
    const delta = { type: 'model.delta', turn, step, address, attempt: this.#attempt, text: this.#text } as const;
    clearTimeout(this.#timer);
    this.#timer = undefined;
    this.#text = '';
    return async (tx, run) => {
      if (delta.text && !hook) await addDelta(tx, run, delta);
    };
  }
}
