import { lazy, type ReactNode, Suspense, useState } from 'react';
import type { WorkflowDetails } from '../../../src/client/stepwell.ts';
import type { Run } from '../../../src/plan/run.ts';
import { path, post } from '../api.ts';
import { TriggerForm } from '../form/trigger-form.tsx';
import { shortVersion } from '../format.ts';
import { Graph } from '../graph/graph.tsx';
import { go, links } from '../route.ts';
import { RunTable } from '../runs/run-table.tsx';
import { Notice } from '../ui/notice.tsx';
import { Card, Loaded, Loading, Page } from '../ui/page.tsx';
import { When } from '../ui/status.tsx';
import { Table } from '../ui/table.tsx';
import { Tabs } from '../ui/tabs.tsx';
import { useWorkflow } from './use-workflow.ts';

const Code = lazy(() => import('../editor/code.tsx'));

export default function WorkflowPage({ name, version }: { name: string; version?: string }): ReactNode {
  return <Loaded resource={useWorkflow(name, version)}>{(workflow) => <Workflow {...workflow} />}</Loaded>;
}

function Workflow(workflow: WorkflowDetails): ReactNode {
  const { name, version, versions, description, format, plan, source } = workflow;
  const [tab, setTab] = useState('Graph');
  const isLatest = versions[0]?.version === version;
  const panels = {
    Graph: <Graph plan={plan} />,
    Source: (
      <Suspense fallback={<Loading />}>
        <Code text={source} />
      </Suspense>
    ),
    Versions: <Versions {...workflow} />,
  };
  return (
    <Page
      title={name}
      parent={{ label: 'Workflows', link: links.workflows }}
      badges={
        <>
          <span className="tag">{format}</span>
          <code className="tag">{plan.release ?? shortVersion(version)}</code>
        </>
      }
      about={description}
      actions={
        <>
          <a className="button" href={links.experiments(name)}>
            Experiments
          </a>
          <a className="button" href={links.editor(name, isLatest ? undefined : version)}>
            Edit
          </a>
        </>
      }
    >
      {!isLatest && (
        <Notice state="waiting">
          This is not the latest pushed version. {versions[0] && <a href={links.workflow(name)}>Go to the latest</a>}
        </Notice>
      )}
      <div className="columns">
        <Tabs panels={panels} current={tab} onChange={setTab} />
        <Start key={version} {...workflow} />
      </div>
      <Card title="Recent runs" actions={<a href={links.runs({ workflow: name })}>All runs</a>}>
        <RunTable workflow={name} limit={5} />
      </Card>
    </Page>
  );
}

function Start({ name, version, triggers, access }: WorkflowDetails): ReactNode {
  const start = async (request: object): Promise<void> =>
    go(links.run((await post<Run>(path`/workflows/${name}/manual-runs`, { ...request, version })).id));
  return (
    <Card title="Start a run" padded>
      {access === 'disabled' ? (
        <p className="muted">This workflow is disabled, so nothing may start it.</p>
      ) : (
        <TriggerForm triggers={triggers} kind="New" onSubmit={start} />
      )}
      {triggers.map(
        (trigger) =>
          trigger.kind === 'Schedule' && (
            <p key={trigger.name} className="hint">
              {trigger.name} starts it at <code>{trigger.cron}</code> ({trigger.timeZone}).
            </p>
          ),
      )}
    </Card>
  );
}

function Versions({ name, version: shown, versions }: WorkflowDetails): ReactNode {
  return (
    <Table
      rows={versions}
      keyOf={({ version, createdAt }) => version + createdAt}
      columns={[
        {
          title: 'Version',
          cell: ({ version }) => (
            <span className="row">
              <a className="whole" href={links.workflow(name, version)}>
                <code>{shortVersion(version)}</code>
              </a>
              {version === versions[0]?.version && <span className="tag">latest</span>}
              {version === shown && <span className="tag">shown</span>}
            </span>
          ),
        },
        { title: 'Pushed', numeric: true, cell: ({ createdAt }) => <When time={createdAt} /> },
      ]}
    />
  );
}
