import { FailureError } from '../../../plan/failure.ts';
import type { ToolContext } from '../../tool-context.ts';

/** Runs work under a step's own `timeout` setting. */
export async function withTimeLimit<T>(
  ms: number,
  context: ToolContext,
  work: (context: ToolContext) => Promise<T>,
): Promise<T> {
  const limit = new AbortController();
  const timer = setTimeout(() => limit.abort(), ms);
  try {
    return await work({ ...context, signal: AbortSignal.any([context.signal, limit.signal]) });
  } catch (error) {
    if (!limit.signal.aborted) throw error;
    const delivery = error instanceof FailureError ? error.failure.delivery : undefined;
    throw new FailureError('timeout', `The request timed out after ${ms} ms.`, { retryable: true, delivery });
  } finally {
    clearTimeout(timer);
  }
}
