import type { ReactNode } from 'react';
import type { RunSummary } from '../../../src/plan/run.ts';
import { withQuery } from '../api.ts';
import { count, dollars, duration } from '../format.ts';
import { links } from '../route.ts';
import { Empty } from '../ui/page.tsx';
import { Paged } from '../ui/paged.tsx';
import { RunBadge, When } from '../ui/status.tsx';
import { type Column, Table } from '../ui/table.tsx';

const columns: Column<RunSummary>[] = [
  {
    title: 'Run',
    cell: ({ id, workflow }) => (
      <>
        <a className="whole" href={links.run(id)}>
          {workflow.name}
        </a>
        <code className="muted line">{id}</code>
      </>
    ),
  },
  {
    title: 'Status',
    cell: ({ status, error, partial }) => (
      <>
        <RunBadge status={status} /> {partial && <span className="tag">partial</span>}
        {status !== 'cancelled' && <div className="muted line">{error?.message}</div>}
      </>
    ),
  },
  { title: 'Turn', numeric: true, cell: ({ turn }) => turn },
  { title: 'Tokens', numeric: true, cell: ({ usage }) => count(usage.tokens) },
  { title: 'Cost', numeric: true, cell: ({ usage }) => dollars(usage.cost) },
  { title: 'Working time', numeric: true, cell: ({ usage }) => duration(usage.workingMs) },
  { title: 'Started', numeric: true, cell: ({ createdAt }) => <When time={createdAt} /> },
];

/** With `limit`, only that many of the newest. */
export function RunTable({ limit, ...filter }: { workflow?: string; status?: string; limit?: number }): ReactNode {
  const empty = (
    <Empty icon="runs" title={filter.status ? `No ${filter.status} runs` : 'No runs yet'}>
      <p>
        Start one from a workflow's page, or with <code>stepwell run</code>.
      </p>
    </Empty>
  );
  return (
    <Paged<RunSummary> route={withQuery('/runs', { ...filter, limit: limit?.toString() })} empty={empty}>
      {(rows, pager) => (
        <>
          <Table rows={rows} keyOf={({ id }) => id} columns={columns} />
          {!limit && pager}
        </>
      )}
    </Paged>
  );
}
