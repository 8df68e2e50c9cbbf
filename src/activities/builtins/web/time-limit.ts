import { FailureError } from '../../../plan/failure.ts';
import type { ToolContext } from '../../tool-context.ts';
import { toAddress } from '../../tools/shown-url.ts';

/** Runs work under a step's own `timeout` setting. */
export async function withTimeLimit<T>(
  { url, timeout }: { url: string; timeout: number },
  context: ToolContext,
  work: (context: ToolContext) => Promise<T>,
): Promise<T> {
  const limit = AbortSignal.timeout(timeout);
  try {
    return await work({ ...context, signal: AbortSignal.any([context.signal, limit]) });
  } catch (error) {
    if (!limit.aborted) throw error;
    const delivery = error instanceof FailureError ? error.failure.delivery : undefined;
    const message = `The request${toAddress(url, context.config)} timed out after ${timeout} ms.`;
    throw new FailureError('timeout', message, { retryable: true, delivery });
  }
}
