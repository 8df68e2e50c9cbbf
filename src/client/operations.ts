import { setTimeout as sleep } from 'node:timers/promises';
import { findRun } from '../store/store.ts';
import type { DeploymentLink } from './deployment-link.ts';
import type { Attachment, DeploymentInfo, Health, Stepwell, WirePayload } from './stepwell.ts';

const healthMs = 5000;

/** The part of the client that is about the deployment, and not about a workflow or a run. */
export function operationsOf(link: DeploymentLink): Pick<Stepwell, 'attach' | 'deployment' | 'health' | 'decode'> {
  const { config, embedded } = link;

  return {
    async attach(): Promise<Attachment> {
      const { uiUrl } = await link.reach();
      const hasWorker = async (): Promise<boolean> =>
        embedded || link.withTemporal((executions) => executions.hasWorker());
      return { embedded, uiUrl, ended: link.ended, hasWorker };
    },

    async deployment(): Promise<DeploymentInfo> {
      const { deploymentOf } = await import('../language/deployment.ts');
      const { namespace, taskQueue } = config.temporal;
      const { uiUrl = null } = embedded ? await link.reach() : config.temporal;
      return { temporal: { embedded, namespace, taskQueue, uiUrl }, settings: deploymentOf(config) };
    },

    async health(): Promise<Health> {
      const [database, temporal] = await Promise.all([
        succeeds(link.withStore(({ db }) => findRun(db, ''))),
        succeeds(link.pingTemporal()),
      ]);
      return { database, temporal };
    },

    async decode(payloads): Promise<WirePayload[]> {
      const { StoreCodec } = await import('../temporal/codec.ts');
      const bytes = (text: string): Uint8Array => Buffer.from(text, 'base64');
      const base64 = (data: Uint8Array): string => Buffer.from(data).toString('base64');
      const given = payloads.map(({ metadata, data = '' }) => ({
        metadata: mapped(metadata, bytes),
        data: bytes(data),
      }));
      const decoded = await link.withStore((store) => new StoreCodec(store).decode(given));
      return decoded.map(({ metadata, data }) => ({
        metadata: mapped(metadata, base64),
        data: data ? base64(data) : '',
      }));
    },
  };
}

/** A server that has frozen never refuses, so silence counts as a failure. */
function succeeds(work: Promise<unknown>): Promise<boolean> {
  return Promise.race([work.then(() => true).catch(() => false), sleep(healthMs, false, { ref: false })]);
}

function mapped<A, B>(map: Record<string, A> | null | undefined, change: (value: A) => B): Record<string, B> {
  return Object.fromEntries(Object.entries(map ?? {}).map(([key, value]) => [key, change(value)]));
}
