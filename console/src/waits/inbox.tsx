import type { ReactNode } from 'react';
import type { ListedWait } from '../../../src/client/stepwell.ts';
import type { Run } from '../../../src/plan/run.ts';
import { path } from '../api.ts';
import { links } from '../route.ts';
import { Empty, Loaded, Page } from '../ui/page.tsx';
import { Paged } from '../ui/paged.tsx';
import { When } from '../ui/status.tsx';
import { useResource } from '../use-resource.ts';
import { WaitCard } from './wait-card.tsx';

export default function Inbox({ runId, waitId }: { runId?: string; waitId?: string }): ReactNode {
  const empty = (
    <div className="card">
      <Empty icon="inbox" title="Nothing is waiting">
        <p>Questions, approvals and reviews from every run arrive here.</p>
      </Empty>
    </div>
  );
  return (
    <Page title="Inbox" about="Runs that wait for a person, oldest first.">
      <Paged<ListedWait> route="/waits" empty={!waitId && empty}>
        {(waits, pager) => (
          <div className="inbox">
            <div className="card">
              <nav aria-label="Open waits">
                {waits.map((wait) => (
                  <a
                    key={wait.runId + wait.id}
                    href={links.wait(wait.runId, wait.id)}
                    aria-current={wait.runId === runId && wait.id === waitId}
                  >
                    <strong className="clamp">{wait.workflow}</strong>
                    <span className="clamp">{wait.question}</span>
                    <small className="muted">
                      {wait.kind} · <When time={wait.raisedAt} />
                    </small>
                  </a>
                ))}
              </nav>
              {!waits.length && <p className="padded muted">Nothing else is waiting.</p>}
              {pager}
            </div>
            {runId && waitId ? (
              <Opened key={runId + waitId} runId={runId} waitId={waitId} />
            ) : (
              <div className="card">
                <Empty icon="inbox" title="Choose a wait to answer" />
              </div>
            )}
          </div>
        )}
      </Paged>
    </Page>
  );
}

/** The link names the wait, so another can never take its place under the reader's hand. */
function Opened({ runId, waitId }: { runId: string; waitId: string }): ReactNode {
  const toRun = <a href={links.run(runId)}>Open the run</a>;
  return (
    <div className="stack">
      <Loaded resource={useResource<Run>(path`/runs/${runId}`, 5000)}>
        {({ waits }) => {
          const wait = waits.find(({ id }) => id === waitId);
          if (wait) return <WaitCard runId={runId} wait={wait} actions={toRun} />;
          return (
            <div className="card" role="status">
              <Empty icon="completed" title="This wait is closed">
                {toRun}
              </Empty>
            </div>
          );
        }}
      </Loaded>
    </div>
  );
}
