import type { ReactNode } from 'react';
import type { WorkflowInfo } from '../../../src/client/stepwell.ts';
import { shortVersion } from '../format.ts';
import { links } from '../route.ts';
import { Icon } from '../ui/icon.tsx';
import { Empty, Page } from '../ui/page.tsx';
import { Paged } from '../ui/paged.tsx';
import { When } from '../ui/status.tsx';
import { type Column, Table } from '../ui/table.tsx';

const columns: Column<WorkflowInfo>[] = [
  {
    title: 'Workflow',
    cell: ({ name, description }) => (
      <>
        <a className="whole" href={links.workflow(name)}>
          {name}
        </a>
        <div className="muted clamp">{description}</div>
      </>
    ),
  },
  { title: 'Format', cell: ({ format }) => <span className="tag">{format}</span> },
  { title: 'Version', cell: ({ version }) => <code>{shortVersion(version)}</code> },
  { title: 'Pushed', numeric: true, cell: ({ createdAt }) => <When time={createdAt} /> },
];

export default function WorkflowList(): ReactNode {
  const create = (
    <a className="button primary" href={links.editor()}>
      <Icon name="plus" />
      New workflow
    </a>
  );
  const empty = (
    <Empty icon="workflows" title="No workflows yet">
      <p>
        Write one here, or push a file with <code>stepwell push workflow.yaml</code>.
      </p>
    </Empty>
  );
  return (
    <Page title="Workflows" about="The latest pushed version of each." actions={create}>
      <div className="card">
        <Paged<WorkflowInfo> route="/workflows" empty={empty}>
          {(rows, pager) => (
            <>
              <Table rows={rows} keyOf={({ id }) => id} columns={columns} />
              {pager}
            </>
          )}
        </Paged>
      </div>
    </Page>
  );
}
