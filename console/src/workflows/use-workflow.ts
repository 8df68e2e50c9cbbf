import type { WorkflowDetails } from '../../../src/client/stepwell.ts';
import { path, withQuery } from '../api.ts';
import { type Resource, useResource } from '../use-resource.ts';

/** A version of a workflow; the latest if none is named. */
export function useWorkflow(name: string | undefined, version: string | undefined): Resource<WorkflowDetails> {
  return useResource(name === undefined ? undefined : withQuery(path`/workflows/${name}`, { version }));
}
