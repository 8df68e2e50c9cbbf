import { Refusal } from '../plan/refusal.ts';
import type { WorkflowFile, WorkflowSource } from './stepwell.ts';

/** One of the two lists is empty. */
export function pathsOrSources(files: WorkflowFile[]): { paths: string[]; sources: WorkflowSource[] } {
  const paths = files.filter((file) => typeof file === 'string');
  const sources = files.filter((file) => typeof file !== 'string');
  if (paths.length && sources.length)
    throw new Refusal('invalid_input', 'Give files either all by path or all as text.');
  return { paths, sources };
}
