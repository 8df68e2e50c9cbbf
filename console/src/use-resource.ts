import { useCallback, useEffect, useRef, useState } from 'react';
import { apiEvents, get } from './api.ts';

export interface Resource<T> {
  /** The last value that was read. It stays when a later read fails. */
  data?: T;
  error?: Error;
  reload(): void;
}

/**
 * Reads a route, again after each change that the console makes, and every `everyMs` while the tab is visible. One
 * read is in flight at most, so answers cannot overtake each other.
 */
export function useResource<T>(route: string | undefined, everyMs?: number | ((data: T) => number)): Resource<T> {
  const [state, setState] = useState<{ route?: string; data?: T; error?: Error }>({});
  const read = useRef((): void => {});
  const reload = useCallback(() => read.current(), []);

  useEffect(() => {
    if (route === undefined) return undefined;
    const leaving = new AbortController();
    const { signal } = leaving;
    let asked = 0;
    const load = async (): Promise<void> => {
      if (asked++) return;
      try {
        const data = await get<T>(route, signal);
        if (!signal.aborted) setState({ route, data });
      } catch (error) {
        if (!signal.aborted) setState((old) => ({ ...(old.route === route && old), route, error: error as Error }));
      }
      const again = asked > 1 && !signal.aborted;
      asked = 0;
      if (again) void load();
    };
    read.current = load;
    apiEvents.addEventListener('changed', load, { signal });
    document.addEventListener('visibilitychange', () => document.hidden || load(), { signal });
    void load();
    return () => leaving.abort();
  }, [route]);

  const { data, error } = state.route === route ? state : {};
  const period = typeof everyMs === 'function' ? data && everyMs(data) : everyMs;
  useEffect(() => {
    const timer = period ? setInterval(() => document.hidden || reload(), period) : undefined;
    return () => clearInterval(timer);
  }, [period, reload]);

  return { data, error, reload };
}
