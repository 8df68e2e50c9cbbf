import { chunks, type Db } from './database.ts';

interface Watcher {
  stamp: number;
  wake(): void;
}

const shortestPollMs = 10;
const longestPollMs = 100;

/** Tells readers that a run has changed: at once within a process, and across processes by one poll for them all. */
export class Changes {
  readonly #watchers = new Map<string, Set<Watcher>>();
  #timer: NodeJS.Timeout | undefined;
  #polling = false;
  #pollMs = shortestPollMs;

  constructor(private readonly db: Db) {}

  /** Resolves when the run's stamp may no longer be `stamp`, or the run is gone, or a signal aborts. */
  after(runId: string, stamp: number, signals: AbortSignal[]): Promise<void> {
    if (signals.some((signal) => signal.aborted)) return Promise.resolve();
    return new Promise((resolve) => {
      const watchers = this.#watchers.get(runId) ?? new Set();
      const watcher: Watcher = {
        stamp,
        wake: () => {
          for (const signal of signals) signal.removeEventListener('abort', watcher.wake);
          if (watchers.delete(watcher) && watchers.size === 0) this.#watchers.delete(runId);
          resolve();
        },
      };
      for (const signal of signals) signal.addEventListener('abort', watcher.wake);
      this.#watchers.set(runId, watchers.add(watcher));
      if (this.#pollMs > shortestPollMs) {
        clearTimeout(this.#timer);
        this.#timer = undefined;
        this.#pollMs = shortestPollMs;
      }
      this.#schedule();
    });
  }

  announce(runId: string): void {
    for (const watcher of this.#watchers.get(runId) ?? []) watcher.wake();
  }

  #schedule(): void {
    if (this.#timer || this.#polling || this.#watchers.size === 0) return;
    this.#timer = setTimeout(() => void this.#poll(), this.#pollMs);
  }

  async #poll(): Promise<void> {
    this.#timer = undefined;
    this.#polling = true;
    for (const ids of chunks([...this.#watchers.keys()])) {
      // If the database is down, every reader wakes and meets the error in its own query.
      const query = this.db.selectFrom('runs').select(['id', 'stamp']).where('id', 'in', ids);
      const stamps = new Map((await query.execute().catch(() => [])).map((row) => [row.id, row.stamp]));
      for (const id of ids) {
        for (const watcher of this.#watchers.get(id) ?? []) if (stamps.get(id) !== watcher.stamp) watcher.wake();
      }
    }
    this.#pollMs = Math.min(longestPollMs, this.#pollMs * 1.1);
    this.#polling = false;
    this.#schedule();
  }
}
