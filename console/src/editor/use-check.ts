import { useEffect, useState } from 'react';
import type { Checked } from '../../../src/client/stepwell.ts';
import type { Plan } from '../../../src/plan/plan.ts';
import { post } from '../api.ts';
import { withEveryRetry } from './retry-settings.ts';

export interface Check {
  /** The text that `diagnostics` are about. */
  text?: string;
  diagnostics: Checked['diagnostics'];
  /** Of the last text that had no error. */
  plan?: Plan;
  /** The same with every retry on. */
  retried?: Plan;
  error?: Error;
}

const pauseMs = 300;

export function sourcesOf(text: string): object {
  return { sources: [{ file: 'workflow.yaml', text }] };
}

/** Has the server check a text whenever the typing pauses. */
export function useCheck(text: string): Check {
  const [result, setResult] = useState<Check>({ diagnostics: [] });
  useEffect(() => {
    const stale = new AbortController();
    const check = (source: string): Promise<Checked> => post('/sources/check', sourcesOf(source), stale.signal);
    const timer = setTimeout(async () => {
      try {
        const { diagnostics, plans } = await check(text);
        const [plan] = plans;
        const [retried] = plan?.format === 'pipeline' ? (await check(withEveryRetry(text))).plans : plans;
        setResult((old) => ({ text, diagnostics, plan: plan ?? old.plan, retried: retried ?? old.retried }));
      } catch (error) {
        if (!stale.signal.aborted) setResult((old) => ({ ...old, error: error as Error }));
      }
    }, pauseMs);
    return () => {
      clearTimeout(timer);
      stale.abort();
    };
  }, [text]);
  return result;
}
