import { type ReactNode, useState } from 'react';
import type { Page } from '../../../src/client/stepwell.ts';
import { withQuery } from '../api.ts';
import { useResource } from '../use-resource.ts';
import { Loaded } from './page.tsx';

interface Props<T> {
  route: string;
  /** Shown in place of a list with no items. */
  empty?: ReactNode;
  children(items: T[], pager: ReactNode): ReactNode;
}

/** One page of a list at a time, kept fresh. */
export function Paged<T>({ route, empty, children }: Props<T>): ReactNode {
  const [place, setPlace] = useState({ route, cursors: [] as string[] });
  const cursors = place.route === route ? place.cursors : [];
  const page = useResource<Page<T>>(withQuery(route, { cursor: cursors.at(-1) }), 3000);
  const turn = (label: string, to: string[] | undefined): ReactNode => (
    <button type="button" disabled={!to} onClick={() => to && setPlace({ route, cursors: to })}>
      {label}
    </button>
  );
  return (
    <Loaded resource={page}>
      {({ items, next }) => {
        if (empty && !items.length && !cursors.length) return empty;
        const pager = (next || cursors.length > 0) && (
          <nav className="pager" aria-label="Pages">
            {turn('Previous', cursors.length ? cursors.slice(0, -1) : undefined)}
            {turn('Next', next ? [...cursors, next] : undefined)}
          </nav>
        );
        return children(items, pager);
      }}
    </Loaded>
  );
}
