import { useMemo, useSyncExternalStore } from 'react';
import { path, withQuery } from './api.ts';

export interface Route {
  segments: string[];
  query: URLSearchParams;
}

export const links = {
  workflows: '#/workflows',
  workflow: (name: string, version?: string): string => withQuery(path`#/workflows/${name}`, { version }),
  editor: (name?: string, version?: string): string => (name ? withQuery(path`#/edit/${name}`, { version }) : '#/edit'),
  runs: (filter: { workflow?: string; status?: string } = {}): string => withQuery('#/runs', filter),
  run: (id: string): string => path`#/runs/${id}`,
  inbox: '#/inbox',
  wait: (run: string, wait: string): string => path`#/inbox/${run}/${wait}`,
  experiments: (workflow?: string): string => withQuery('#/experiments', { workflow }),
  experiment: (id: string): string => path`#/experiments/${id}`,
  comparison: (a: string, b: string): string => path`#/experiments/${a}/${b}`,
};

export function go(link: string): void {
  location.hash = link;
}

function subscribe(notify: () => void): () => void {
  addEventListener('hashchange', notify);
  return () => removeEventListener('hashchange', notify);
}

export function useRoute(): Route {
  const hash = useSyncExternalStore(subscribe, () => location.hash);
  return useMemo(() => {
    const [place = '', query] = hash.slice(1).split('?');
    try {
      return { segments: place.split('/').filter(Boolean).map(decodeURIComponent), query: new URLSearchParams(query) };
    } catch {
      return { segments: [place], query: new URLSearchParams() };
    }
  }, [hash]);
}
