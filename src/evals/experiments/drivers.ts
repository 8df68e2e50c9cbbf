import type { DeploymentLink } from '../../client/deployment-link.ts';
import { abandonedSince, getExperiment, updateOpen } from '../../store/experiments.ts';
import type { ExperimentOptions } from '../evaluations.ts';
import { checkCount } from './limits.ts';
import { heartbeatMs, silenceMs } from './reading.ts';

/** The experiments that this process is driving. */
export class Drivers {
  readonly #stopping = new AbortController();
  readonly #driving = new Map<string, Promise<void>>();
  /** Why a driver stopped early. */
  readonly #errors = new Map<string, unknown>();
  #onError: ((error: unknown) => void) | undefined;
  #serving: NodeJS.Timeout | undefined;

  constructor(private readonly link: DeploymentLink) {}

  /** Resolves once the experiment shows as running. Does nothing to one that has ended. */
  async begin(
    id: string,
    { served, concurrency }: Pick<ExperimentOptions, 'served' | 'concurrency'> = {},
  ): Promise<void> {
    if (concurrency !== undefined) checkCount('concurrency', concurrency);
    const { drive } = await import('./drive.ts');
    const isOpen = await this.link.withStore(async (store) => {
      await getExperiment(store.db, id);
      return store.write((tx) => updateOpen(tx, id, { driven_at: Date.now(), ...(served && { served: 1 }) }));
    });
    if (!isOpen || this.#driving.has(id) || this.#stopping.signal.aborted) return;
    this.#errors.delete(id);
    const driving = drive(this.link, id, this.#stopping.signal, concurrency).catch((error: unknown) => {
      this.#errors.set(id, error);
      this.#onError?.(error);
    });
    this.#driving.set(
      id,
      driving.finally(() => this.#driving.delete(id)),
    );
  }

  isDriving(id: string): boolean {
    return this.#driving.has(id);
  }

  /** Throws what stopped this process from finishing the experiment, if anything did. */
  rethrow(id: string): void {
    if (this.#errors.has(id)) throw this.#errors.get(id);
  }

  serve(onError?: (error: unknown) => void): void {
    this.#onError = onError;
    const adopt = (): void => {
      this.link
        .withStore(({ db }) => abandonedSince(db, Date.now() - silenceMs))
        .then((ids) => Promise.all(ids.map((id) => this.begin(id))))
        .catch((error: unknown) => this.#stopping.signal.aborted || onError?.(error));
    };
    this.#serving ??= setInterval(adopt, heartbeatMs).unref();
    adopt();
  }

  /** Starts no more runs. Those under way go on, and are scored when their experiment is resumed. */
  async stop(): Promise<void> {
    clearInterval(this.#serving);
    this.#stopping.abort();
    await Promise.all(this.#driving.values());
  }
}
