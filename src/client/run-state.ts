import { hasEnded, type RunError, type RunStatus } from '../plan/run.ts';

/** Nothing more will happen to the run until somebody acts. */
export function isAtRest(status: RunStatus): boolean {
  return hasEnded(status) || status === 'waiting' || status === 'created';
}

export function describeError({ step, message, code }: RunError): string {
  return `${step ? `${step}: ` : ''}${message} [${code}]`;
}
