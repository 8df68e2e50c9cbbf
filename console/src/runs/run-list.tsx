import type { ReactNode } from 'react';
import { runStatuses } from '../../../src/plan/run.ts';
import { go, links } from '../route.ts';
import { Page } from '../ui/page.tsx';
import { WorkflowFilter } from '../ui/workflow-filter.tsx';
import { RunTable } from './run-table.tsx';

export default function RunList(filter: { workflow?: string; status?: string }): ReactNode {
  const filters = (
    <>
      <WorkflowFilter value={filter.workflow} onChange={(workflow) => go(links.runs({ ...filter, workflow }))} />
      <select
        aria-label="Status"
        value={filter.status ?? ''}
        onChange={(event) => go(links.runs({ ...filter, status: event.target.value }))}
      >
        <option value="">Any status</option>
        {runStatuses.map((status) => (
          <option key={status}>{status}</option>
        ))}
      </select>
    </>
  );
  return (
    <Page title="Runs" about="Newest first. The figures are those of each run's latest turn." actions={filters}>
      <div className="card">
        <RunTable {...filter} />
      </div>
    </Page>
  );
}
