import { setMaxListeners } from 'node:events';
import type { Config } from '../config/config.ts';
import { ensureHome } from '../config/home.ts';
import { Refusal } from '../plan/refusal.ts';
import { openStore, type Store } from '../store/store.ts';
import { type Errand, runErrand } from '../temporal/errand.ts';
import type { Executions } from '../temporal/executions.ts';
import type { AttachOptions, HostLink } from '../temporal/host-link.ts';
import { findNearby } from '../temporal/nearby.ts';
import { unavailable } from './unavailable.ts';

interface Connected {
  executions: Executions;
  close(): Promise<void>;
}

const requestMs = 4000;
const trustedMs = 250;

/** A client's hold on the store, the embedded host and Temporal. */
export class DeploymentLink {
  /** Aborts when the client closes, or its embedded host ends. */
  readonly #ended = new AbortController();
  #answeredAt = 0;
  readonly #store = new Opened(() => this.#openStore());
  readonly #host = new Opened(() => this.#joinHost());
  readonly #temporal = new Opened(() => this.#connect());

  constructor(
    readonly config: Config,
    private readonly options: AttachOptions,
  ) {
    setMaxListeners(0, this.#ended.signal);
  }

  get ended(): AbortSignal {
    return this.#ended.signal;
  }

  get embedded(): boolean {
    return this.config.temporal.address === undefined;
  }

  async withStore<T>(work: (store: Store) => Promise<T>): Promise<T> {
    return this.#store
      .get()
      .then(work)
      .catch((error: unknown) => {
        throw unavailable('The database', error);
      });
  }

  async withTemporal<T>(work: (executions: Executions) => Promise<T>, limitMs: number = requestMs): Promise<T> {
    const { executions } = await this.#temporal.get();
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
  async pingTemporal(): Promise<void> {
    if (Date.now() - this.#answeredAt < trustedMs) return;
    await this.withTemporal(({ client }) => client.workflowService.getSystemInfo({}));
  }

  /** Refuses unless Temporal is there for an errand. An embedded host ends when its server does, so joining it is enough. */
  async checkTemporal(): Promise<void> {
    this.ended.throwIfAborted();
    await (this.embedded ? this.#host.get() : this.pingTemporal());
  }

  /** Follows `checkTemporal`. It never fails, since a worker's sweeper does an errand that was lost. */
  async deliver(errand: Errand): Promise<void> {
    if (this.embedded) return (await this.#host.get()).delegate(errand);
    const executions = findNearby(this.config.temporal) ?? (await this.#temporal.get()).executions;
    this.#answeredAt = (await runErrand(executions, errand)) ? Date.now() : 0;
  }

  /** Joins the embedded host, or connects to the server that is configured. */
  async reach(): Promise<{ uiUrl?: string }> {
    await (this.embedded ? this.#host : this.#temporal).get();
    return { uiUrl: (await this.#host.ifOpen())?.uiUrl ?? this.config.temporal.uiUrl };
  }

  #openStore(): Promise<Store> {
    if (!this.config.database) ensureHome(this.config);
    return openStore(this.config);
  }

  async #joinHost(): Promise<HostLink> {
    const { attachHost } = await import('../temporal/host-link.ts');
    const host = await attachHost(this.config, this.options);
    void host.lost.then(() =>
      this.#ended.abort(
        new Refusal('unavailable', 'The embedded host has stopped. The run goes on with the next command.'),
      ),
    );
    return host;
  }

  async #connect(): Promise<Connected> {
    const { temporal } = this.config;
    // Importing Temporal's client takes a while, so it overlaps with the start of the host.
    const [address, { openClient }] = await Promise.all([
      temporal.address ?? this.#host.get().then((host) => host.address),
      import('../temporal/client.ts'),
    ]);
    const store = await this.withStore(async (opened) => opened);
    return openClient({ ...temporal, address }, store, { verify: !this.embedded }).catch((error: unknown) => {
      throw unavailable(`Temporal at ${address}`, error);
    });
  }

  async close(): Promise<void> {
    this.#ended.abort(new Refusal('unavailable', 'The client has been closed.'));
    await (await this.#temporal.ifOpen())?.close();
    await (await this.#host.ifOpen())?.release();
    await (await this.#store.ifOpen())?.close();
  }
}

/** Something that is opened on first use, and again if that failed. */
class Opened<T> {
  #opening: Promise<T> | undefined;

  constructor(private readonly open: () => Promise<T>) {}

  get(): Promise<T> {
    this.#opening ??= this.open().catch((error: unknown) => {
      this.#opening = undefined;
      throw error;
    });
    return this.#opening;
  }

  async ifOpen(): Promise<T | undefined> {
    return this.#opening?.catch(() => undefined);
  }
}
