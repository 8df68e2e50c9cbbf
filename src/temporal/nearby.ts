import type { TemporalConfig } from '../config/config.ts';
import type { Executions } from './executions.ts';

/** The workers of this process. A turn that is started over a worker's own connection skips the task queue. */
const nearby = new Map<string, Executions>();

function keyOf({ address, namespace, taskQueue }: TemporalConfig): string {
  return JSON.stringify([address, namespace, taskQueue]);
}

/** Gives the function that withdraws the offer. */
export function offerNearby(temporal: TemporalConfig, executions: Executions): () => void {
  const key = keyOf(temporal);
  nearby.set(key, executions);
  return () => void (nearby.get(key) === executions && nearby.delete(key));
}

export function findNearby(temporal: TemporalConfig): Executions | undefined {
  return nearby.get(keyOf(temporal));
}
