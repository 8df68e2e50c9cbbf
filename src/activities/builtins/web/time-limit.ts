import { FailureError } from '../../../plan/failure.ts';
import type { ToolContext } from '../../tool-context.ts';

/** Runs work under a step's own `timeout` setting. */
export async function withTimeLimit<T>(
  ms: number,
  context: ToolContext,
  work: (context: ToolContext) => Promise<T>,
): Promise<T> {
  const limit = AbortSignal.timeout(ms);
  try {
    return await work({ ...context, signal: AbortSignal.any([context.signal, limit]) });
  } catch (error) {
    if (!limit.aborted) throw error;
    const delivery = error instanceof FailureError ? error.failure.delivery : undefined;
    throw new FailureError('timeout', `The request timed out after ${ms} ms.`, { retryable: true, delivery });
  }
}
