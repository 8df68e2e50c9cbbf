import { type ReactNode, useLayoutEffect, useState } from 'react';
import type { ListedWait, Page } from '../../src/client/stepwell.ts';
import { apiKey } from './api.ts';
import { links } from './route.ts';
import { Icon, type IconName } from './ui/icon.tsx';
import { useResource } from './use-resource.ts';

const sections: { name: IconName; label: string; link: string }[] = [
  { name: 'workflows', label: 'Workflows', link: links.workflows },
  { name: 'runs', label: 'Runs', link: links.runs() },
  { name: 'inbox', label: 'Inbox', link: links.inbox },
  { name: 'experiments', label: 'Experiments', link: links.experiments() },
];
const themeName = 'stepwell.theme';
const countedWaits = 20;

export function Sidebar({ section, onLock }: { section: string; onLock(): void }): ReactNode {
  const { data: waits } = useResource<Page<ListedWait>>(`/waits?limit=${countedWaits}`, 5000);
  return (
    <aside className="sidebar">
      <a className="brand" href={links.workflows}>
        <img src="/icon.svg" alt="" width={26} height={26} />
        Stepwell
      </a>
      <nav aria-label="Sections">
        {sections.map(({ name, label, link }) => (
          <a key={name} href={link} aria-current={name === section ? 'page' : undefined}>
            <Icon name={name} />
            {label}
            {name === 'inbox' && waits?.items[0] && (
              <span className="tally">{waits.next ? `${countedWaits}+` : waits.items.length}</span>
            )}
          </a>
        ))}
      </nav>
      <footer>
        <Health />
        <Theme />
        {apiKey.get() && (
          <button
            type="button"
            onClick={() => {
              apiKey.forget();
              onLock();
            }}
          >
            Forget the key
          </button>
        )}
      </footer>
    </aside>
  );
}

function Health(): ReactNode {
  const { data, error } = useResource<Record<'database' | 'temporal' | 'worker', boolean>>('/status', 15_000);
  if (!data && !error) return null;
  const checks = [
    [!error, 'Server unreachable'],
    [data?.database, 'Database unreachable'],
    [data?.temporal, 'Temporal unreachable'],
    [data?.worker, 'No worker running'],
  ] as const;
  const trouble = checks.find(([fine]) => !fine)?.[1];
  return (
    <p className="health" role="status" data-state={trouble ? 'failed' : 'completed'}>
      {trouble ?? 'Connected'}
    </p>
  );
}

function Theme(): ReactNode {
  const [theme, setTheme] = useState(localStorage.getItem(themeName) ?? 'system');
  useLayoutEffect(() => {
    document.documentElement.dataset.theme = theme;
    localStorage.setItem(themeName, theme);
  }, [theme]);
  return (
    <select aria-label="Theme" value={theme} onChange={(event) => setTheme(event.target.value)}>
      <option value="system">System theme</option>
      <option value="light">Light theme</option>
      <option value="dark">Dark theme</option>
    </select>
  );
}
