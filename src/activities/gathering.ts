/** Collects items for one call of `handle`, which gives a result for each, in order. */
export class Gathering<Item, Result> {
  #open: { items: Item[]; results: Promise<Result[]>; close(): void; timer?: NodeJS.Timeout } | undefined;

  constructor(private readonly handle: (items: Item[]) => Promise<Result[]>) {}

  /** The item waits up to `waitMs` for others. With 0, those that are added before the next microtask still join it. */
  add(item: Item, waitMs: number): Promise<Result> {
    if (!this.#open) {
      const items: Item[] = [];
      let close = (): void => {};
      const results = new Promise<void>((resolve) => {
        close = resolve;
      }).then(() => {
        clearTimeout(this.#open?.timer);
        this.#open = undefined;
        return this.handle(items);
      });
      this.#open = { items, results, close };
    }
    const open = this.#open;
    if (waitMs === 0) open.close();
    else open.timer ??= setTimeout(open.close, waitMs);
    const index = open.items.push(item) - 1;
    return open.results.then((results) => results[index] as Result);
  }
}
