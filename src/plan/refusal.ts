import type { Problem } from './schema.ts';

export type RefusalCode =
  | 'unauthorized'
  | 'not_found'
  | 'invalid_workflow'
  | 'invalid_input'
  | 'invalid_answer'
  | 'no_model'
  | 'workflow_disabled'
  | 'api_trigger_disabled'
  | 'run_busy'
  | 'already_answered'
  | 'conflict'
  | 'unavailable';

/** A request that was turned down, and changed nothing. */
export class Refusal extends Error {
  override readonly name = 'Refusal';

  constructor(
    readonly code: RefusalCode,
    message: string,
    readonly problems: Problem[] = [],
  ) {
    super(message);
  }
}
