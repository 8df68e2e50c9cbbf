import { describeError } from '../../client/run-state.ts';
import type { Plan } from '../../plan/plan.ts';
import type { RunError } from '../../plan/run.ts';
import type { ExpectedError } from '../datasets/meta.ts';

/** The example lacks something: no expectation can turn this into a pass. */
export function isUnrehearsed({ code }: RunError): boolean {
  return code === 'unmocked_call' || code === 'unanswered_wait';
}

/** Whether an example may expect the failure. A conversation workflow has no `control.fail`, so there any will do. */
export function isRejection(error: RunError, format: Plan['format']): boolean {
  return error.code === 'workflow_rejected' || (format === 'conversation' && !isUnrehearsed(error));
}

/** How a run's ending differs from the error that its example expects; empty if it does not. */
export function errorDifferences(expected: ExpectedError, error: RunError | null, format: Plan['format']): string[] {
  if (!error) return ['the run completed, and was expected to fail'];
  const { code, messageContains, step } = expected;
  // Any other failure than a rejection is expected only by its code, so that an outage cannot pass for it.
  if (!isRejection(error, format) || (error.code !== 'workflow_rejected' && code !== error.code)) {
    return [`the run was expected to be rejected, and failed in another way: ${describeError(error)}`];
  }
  const quoted = JSON.stringify;
  return [
    code !== undefined &&
      code !== error.code &&
      Number(code) !== error.statusCode &&
      `the code is ${error.statusCode ?? error.code}, expected ${code}`,
    messageContains !== undefined &&
      !error.message.includes(messageContains) &&
      `the message ${quoted(error.message)} does not contain ${quoted(messageContains)}`,
    step !== undefined && step !== error.step && `the step is ${error.step}, expected ${step}`,
  ].filter((line) => line !== false);
}
