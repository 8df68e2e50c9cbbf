/** Hands out the branches that are ready, lowest index first. */
export class ReadyQueue {
  /** Without dependencies, the next index to look at. */
  #next = 0;
  /** With them: the ready indexes, highest first; how many each still waits for; and who waits for each. */
  readonly #ready: number[] = [];
  readonly #waitsFor: number[] = [];
  readonly #followers: number[][] = [];

  constructor(
    count: number,
    private readonly isDone: (index: number) => boolean,
    private readonly after: ((index: number) => number[]) | undefined,
  ) {
    for (let index = count - 1; after && index >= 0; index--) {
      if (isDone(index)) continue;
      const open = after(index).filter((earlier) => !isDone(earlier));
      this.#waitsFor[index] = open.length;
      if (open.length === 0) this.#ready.push(index);
      for (const earlier of open) {
        this.#followers[earlier] ??= [];
        this.#followers[earlier].push(index);
      }
    }
  }

  take(below: number): number | undefined {
    if (this.after) return (this.#ready.at(-1) ?? below) < below ? this.#ready.pop() : undefined;
    while (this.#next < below && this.isDone(this.#next)) this.#next++;
    return this.#next < below ? this.#next++ : undefined;
  }

  finish(index: number): void {
    for (const follower of this.#followers[index] ?? []) {
      this.#waitsFor[follower] = (this.#waitsFor[follower] ?? 1) - 1;
      if (this.#waitsFor[follower] > 0) continue;
      this.#ready.splice(this.#ready.findLastIndex((ready) => ready > follower) + 1, 0, follower);
    }
  }
}
