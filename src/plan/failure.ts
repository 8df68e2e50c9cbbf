/** Why some work failed. Failures cross activity boundaries as values. */
export interface Failure {
  /** In snake case, such as `invalid_input`, `http_error` or `timeout`. */
  code: string;
  /** One sentence for a person, naming the cause. */
  message: string;
  /** Whether another try could end differently. */
  retryable: boolean;
  /**
   * For a call: `unsent` if it surely never reached its target, `unknown` if it may have and no answer came.
   * Absent if the target answered.
   */
  delivery?: 'unsent' | 'unknown';
  /** An HTTP status. */
  status?: number;
  retryAfterMs?: number;
  step?: string;
}

/** Carries a failure up the stack within one process. */
export class FailureError extends Error {
  readonly failure: Failure;

  /** Not retryable unless `details` says so. */
  constructor(code: string, message: string, details: Partial<Omit<Failure, 'code' | 'message'>> = {}) {
    super(message);
    this.failure = { retryable: false, ...details, code, message };
  }
}

export function isRetryableStatus(status: number): boolean {
  return status === 408 || status === 429 || status >= 500;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The failure of a call that threw. */
export function failureOf(error: unknown): Failure {
  if (error instanceof FailureError) return error.failure;
  return { code: 'tool_error', message: messageOf(error), retryable: false };
}
