import { setMaxListeners } from 'node:events';
import type { Config } from '../config/config.ts';
import { ensureHome } from '../config/home.ts';
import { messageOf } from '../plan/failure.ts';
import { Refusal } from '../plan/refusal.ts';
import { openStore, type Store } from '../store/store.ts';
import type { Executions } from '../temporal/executions.ts';
import { findNearby } from '../temporal/nearby.ts';

export interface LinkOptions {
  /** Hears of slow set-up, such as the one-time install of the embedded server. */
  onProgress?(line: string): void;
  /** Asks the embedded server for its UI. */
  ui?: boolean;
}

interface Reached {
  executions: Executions;
  uiUrl?: string;
  close(): Promise<void>;
}

const requestMs = 4000;
const trustedMs = 250;

/** A client's hold on the store and on Temporal. Each is opened on first use, and again if that failed. */
export class DeploymentLink {
  /** Aborts when the client closes, or its embedded host ends. */
  readonly #ended = new AbortController();
  #answeredAt = 0;
  #store: Promise<Store> | undefined;
  #temporal: Promise<Reached> | undefined;

  constructor(
    readonly config: Config,
    private readonly options: LinkOptions,
  ) {
    setMaxListeners(0, this.#ended.signal);
  }

  get ended(): AbortSignal {
    return this.#ended.signal;
  }

  async withStore<T>(work: (store: Store) => Promise<T>): Promise<T> {
    if (!this.#store && !this.config.database) ensureHome(this.config);
    this.#store ??= openStore(this.config).catch((error: unknown) => {
      this.#store = undefined;
      throw error;
    });
    return this.#store.then(work).catch((error: unknown) => {
      throw unavailable('The database', error);
    });
  }

  async withTemporal<T>(
    work: (executions: Executions) => Promise<T>,
    { limitMs = requestMs, nearby = false }: { limitMs?: number; nearby?: boolean } = {},
  ): Promise<T> {
    const executions = (nearby && findNearby(this.config.temporal)) || (await this.reach()).executions;
    try {
      const result = await executions.client.withDeadline(Date.now() + limitMs, () => work(executions));
      this.#answeredAt = Date.now();
      return result;
    } catch (error) {
      this.#answeredAt = 0;
      throw unavailable('Temporal', error);
    }
  }

  /** Refuses unless Temporal answers, or has just done so. */
  async checkTemporal(): Promise<void> {
    if (Date.now() - this.#answeredAt < trustedMs) return;
    await this.withTemporal(({ client }) => client.workflowService.getSystemInfo({}));
  }

  reach(): Promise<Reached> {
    this.#temporal ??= this.#connect().catch((error: unknown) => {
      this.#temporal = undefined;
      throw error;
    });
    return this.#temporal;
  }

  async #connect(): Promise<Reached> {
    const { temporal } = this.config;
    // Importing Temporal's client takes a while, so it overlaps with the start of the host.
    const [host, { openClient }] = await Promise.all([
      temporal.address === undefined
        ? import('../temporal/host-link.ts').then(({ attachHost }) => attachHost(this.config, this.options))
        : undefined,
      import('../temporal/client.ts'),
    ]);
    try {
      const address = host?.address ?? temporal.address ?? '';
      const store = await this.withStore(async (opened) => opened);
      const { executions, close } = await openClient({ ...temporal, address }, store, { verify: !host }).catch(
        (error: unknown) => {
          throw unavailable(`Temporal at ${address}`, error);
        },
      );
      void host?.lost.then(() =>
        this.#ended.abort(
          new Refusal('unavailable', 'The embedded host has stopped. The run goes on with the next command.'),
        ),
      );
      return { executions, uiUrl: host?.uiUrl ?? temporal.uiUrl, close: () => close().finally(() => host?.release()) };
    } catch (error) {
      await host?.release();
      throw error;
    }
  }

  async close(): Promise<void> {
    this.#ended.abort(new Refusal('unavailable', 'The client has been closed.'));
    await (await this.#temporal?.catch(() => undefined))?.close();
    await (await this.#store?.catch(() => undefined))?.close();
  }
}

function unavailable(what: string, error: unknown): Refusal {
  if (error instanceof Refusal) return error;
  const cause =
    error instanceof Error && error.cause ? error.cause : error instanceof AggregateError ? error.errors[0] : error;
  return new Refusal('unavailable', `${what} is not available: ${messageOf(cause)}`);
}
