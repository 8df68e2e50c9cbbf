import type { Attempts } from '../../plan/node.ts';
import type { Diagnostics } from '../diagnostics.ts';
import type { YamlNode } from '../yaml-node.ts';
import { warnInert } from './settings.ts';
import type { Site, WrittenStep } from './site.ts';

const defaultAttempts = 3;
const withinMs = 300_000;
/** Timeouts, rate limits, and the server errors that tend to pass. */
const statuses = [408, 429, 502, 503, 504];

/** A step's attempts under its own policy or the workflow's; undefined if it gets one try. */
export function attemptsOf(step: WrittenStep, { root, concurrent, ceilings, diagnostics }: Site): Attempts | undefined {
  const written = step.node.get('retry');
  const policy = written && written.text !== 'inherit' ? written : root.get('settings')?.get('retry');
  if ((policy?.text ?? policy?.get('mode')?.text) !== 'automatic') return undefined;
  if (concurrent || !isRetryable(step)) {
    const why = isRetryable(step)
      ? 'nothing inside control.parallel or control.parallel_map is retried'
      : 'only action.website-reader and action.http with GET or HEAD are retried';
    if (policy === written) warnInert(written, `retry does nothing here: ${why}.`, diagnostics);
    return undefined;
  }
  const max = Math.min(policy?.get('maxAttempts')?.number ?? defaultAttempts, ceilings.PipelineAttempts);
  return max > 1 ? { max, withinMs, statuses } : undefined;
}

/** Warns of the retry counts of older files, in a step or in `settings`. */
export function warnOfRetryCounts(node: YamlNode | undefined, diagnostics: Diagnostics): void {
  for (const key of ['retries', 'retryDelay']) {
    warnInert(node?.get(key), `${key} does nothing. Retries are set by retry: automatic.`, diagnostics);
  }
}

function isRetryable({ type, node }: WrittenStep): boolean {
  const method = node.get('with')?.get('method')?.value ?? 'GET';
  return type === 'action.website-reader' || (type === 'action.http' && (method === 'GET' || method === 'HEAD'));
}
