import { Component, lazy, type ReactNode, Suspense, useEffect, useRef, useState } from 'react';
import { apiEvents } from './api.ts';
import { KeyGate } from './key-gate.tsx';
import { links, type Route, useRoute } from './route.ts';
import { Sidebar } from './sidebar.tsx';
import { Empty, Loading, Page } from './ui/page.tsx';

const WorkflowList = lazy(() => import('./workflows/workflow-list.tsx'));
const WorkflowPage = lazy(() => import('./workflows/workflow-page.tsx'));
const EditorPage = lazy(() => import('./editor/editor-page.tsx'));
const RunList = lazy(() => import('./runs/run-list.tsx'));
const RunPage = lazy(() => import('./runs/run-page.tsx'));
const Inbox = lazy(() => import('./waits/inbox.tsx'));
const ExperimentList = lazy(() => import('./experiments/experiment-list.tsx'));
const ExperimentPage = lazy(() => import('./experiments/experiment-page.tsx'));
const ComparisonPage = lazy(() => import('./experiments/comparison-page.tsx'));

function pageOf({ segments: [section = 'workflows', first, second], query }: Route): ReactNode {
  const [version, workflow, status] = ['version', 'workflow', 'status'].map((key) => query.get(key) ?? undefined);
  switch (section) {
    case 'workflows':
      return first ? <WorkflowPage name={first} version={version} /> : <WorkflowList />;
    case 'edit':
      return <EditorPage name={first} version={version} />;
    case 'runs':
      return first ? <RunPage id={first} /> : <RunList workflow={workflow} status={status} />;
    case 'inbox':
      return <Inbox runId={first} waitId={second} />;
    case 'experiments':
      if (first && second) return <ComparisonPage before={first} after={second} />;
      return first ? <ExperimentPage id={first} /> : <ExperimentList key={workflow} workflow={workflow} />;
    default:
      return (
        <Page title="Not found">
          <Empty icon="alert" title="There is no such page">
            <a href={links.workflows}>Go to the workflows</a>
          </Empty>
        </Page>
      );
  }
}

export function App(): ReactNode {
  const route = useRoute();
  const [locked, setLocked] = useState(false);
  const main = useRef<HTMLElement>(null);
  const [section = 'workflows'] = route.segments;
  // The inbox keeps its list, and the focus in it, while one wait after another is opened.
  const place = section === 'inbox' ? section : route.segments.join('/');
  const shown = useRef(place);

  useEffect(() => {
    const lock = (): void => setLocked(true);
    apiEvents.addEventListener('refused', lock);
    return () => apiEvents.removeEventListener('refused', lock);
  }, []);
  useEffect(() => {
    if (shown.current === place) return;
    shown.current = place;
    main.current?.focus({ preventScroll: true });
    scrollTo(0, 0);
  }, [place]);

  if (locked) return <KeyGate onOpen={() => setLocked(false)} />;
  return (
    <div className="shell">
      <button type="button" className="skip" onClick={() => main.current?.focus()}>
        Skip to the page
      </button>
      <Sidebar section={section === 'edit' ? 'workflows' : section} onLock={() => setLocked(true)} />
      <main ref={main} tabIndex={-1}>
        <Boundary key={place}>
          <Suspense fallback={<Loading />}>{pageOf(route)}</Suspense>
        </Boundary>
      </main>
    </div>
  );
}

/** Most often, the server was upgraded and the page's script is gone. */
class Boundary extends Component<{ children: ReactNode }, { error?: Error }> {
  override state: { error?: Error } = {};

  static getDerivedStateFromError(error: Error): { error: Error } {
    return { error };
  }

  override render(): ReactNode {
    if (!this.state.error) return this.props.children;
    return (
      <Empty icon="alert" title="This page could not be shown">
        <p>{this.state.error.message}</p>
        <button type="button" onClick={() => location.reload()}>
          Reload
        </button>
      </Empty>
    );
  }
}
