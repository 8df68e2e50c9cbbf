import { messageOf } from '../plan/failure.ts';
import { Refusal } from '../plan/refusal.ts';

/** Any failure to reach `what`, as a refusal that names the cause beneath a library's wrapping. */
export function unavailable(what: string, error: unknown): Refusal {
  if (error instanceof Refusal) return error;
  const cause = (error instanceof Error && error.cause) || error;
  const reason = messageOf(cause instanceof AggregateError ? cause.errors[0] : cause);
  return new Refusal('unavailable', `${what} is not available: ${reason}`);
}
