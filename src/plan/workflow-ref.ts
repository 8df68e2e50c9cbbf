import { shortHash } from './short-hash.ts';

/** A workflow's id follows from its name, so it is the same in every deployment. */
export function workflowId(name: string): string {
  return `wf_${shortHash(name)}`;
}

/** The name or id in a reference such as `workflows.refund`. */
export function bareName(ref: string): string {
  return ref.replace(/^workflows\./, '');
}
