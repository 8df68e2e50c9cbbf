import { type ReactNode, useState } from 'react';
import type { ExperimentSummary } from '../../../src/evals/evaluations.ts';
import { path, post, withQuery } from '../api.ts';
import { shortVersion } from '../format.ts';
import { go, links } from '../route.ts';
import { Confirm } from '../ui/confirm.tsx';
import { Empty, Page } from '../ui/page.tsx';
import { Paged } from '../ui/paged.tsx';
import { When } from '../ui/status.tsx';
import { type Column, Table } from '../ui/table.tsx';
import { WorkflowFilter } from '../ui/workflow-filter.tsx';
import { Trend } from './charts.tsx';
import { chartedMeasures, measures } from './measures.ts';
import { Outcome } from './outcome.tsx';

export default function ExperimentList({ workflow }: { workflow?: string }): ReactNode {
  const [picked, setPicked] = useState<ExperimentSummary[]>([]);
  const [before, after] = picked.toSorted((a, b) => a.createdAt.localeCompare(b.createdAt));
  const pick = (row: ExperimentSummary, on: boolean): void => {
    const others = picked.filter(({ id, workflow }) => id !== row.id && workflow.id === row.workflow.id);
    setPicked(on ? [...others.slice(-1), row] : others);
  };
  const columns: Column<ExperimentSummary>[] = [
    {
      title: 'Experiment',
      cell: (row) => (
        <div className="picking">
          <input
            type="checkbox"
            aria-label={`Compare ${row.id}`}
            disabled={row.status !== 'completed'}
            checked={picked.some(({ id }) => id === row.id)}
            onChange={(event) => pick(row, event.target.checked)}
          />
          <div>
            <a className="whole" href={links.experiment(row.id)}>
              {row.workflow.name}
            </a>
            <div className="muted clamp">
              <code>{shortVersion(row.workflow.version)}</code> {row.model.join(', ')}
            </div>
          </div>
        </div>
      ),
    },
    { title: 'Outcome', cell: (row) => <Outcome {...row} /> },
    ...measures.map(({ key, label, format }) => ({
      title: label,
      numeric: true,
      cell: (row: ExperimentSummary) => format(row[key]),
    })),
    { title: 'Started', numeric: true, cell: ({ createdAt }) => <When time={createdAt} /> },
  ];
  const actions = (
    <>
      <WorkflowFilter value={workflow} onChange={(name) => go(links.experiments(name))} />
      {workflow && <Start workflow={workflow} />}
      <button
        type="button"
        className="primary"
        disabled={!after}
        onClick={() => before && after && go(links.comparison(before.id, after.id))}
      >
        Compare
      </button>
    </>
  );
  const empty = (
    <div className="card">
      <Empty icon="experiments" title="No experiments yet">
        <p>
          Score a workflow against its dataset with <code>stepwell eval workflow.yaml</code>.
        </p>
      </Empty>
    </div>
  );
  return (
    <Page title="Experiments" about="Tick two of one workflow to see them side by side." actions={actions}>
      <Paged<ExperimentSummary> route={withQuery('/experiments', { workflow })} empty={empty}>
        {(rows, pager) => (
          <>
            <Trends rows={rows} />
            <div className="card">
              <Table rows={rows} keyOf={({ id }) => id} columns={columns} />
              {pager}
            </div>
          </>
        )}
      </Paged>
    </Page>
  );
}

/** Scores of different workflows say nothing of each other, so only the newest experiment's workflow is charted. */
function Trends({ rows }: { rows: ExperimentSummary[] }): ReactNode {
  const completed = rows.filter(({ status }) => status === 'completed');
  const name = completed[0]?.workflow.name;
  const series = completed.filter(({ workflow }) => workflow.name === name).reverse();
  if (!series.length) return null;
  return (
    <section className="labelled">
      <h3>{name}, oldest to newest</h3>
      <div className="tiles">
        {chartedMeasures(series).map((measure) => (
          <Trend
            key={measure.key}
            measure={measure}
            points={series.map((row) => ({
              label: new Date(row.createdAt).toLocaleString(),
              link: links.experiment(row.id),
              value: row[measure.key],
            }))}
          />
        ))}
      </div>
    </section>
  );
}

function Start({ workflow }: { workflow: string }): ReactNode {
  const start = async (form: FormData): Promise<void> => {
    const model = String(form.get('model')).trim();
    const options = { repeat: Number(form.get('repeat')), ...(model && { model: [model] }) };
    go(links.experiment((await post<ExperimentSummary>(path`/workflows/${workflow}/experiments`, options)).id));
  };
  return (
    <Confirm label="New experiment" title={`Evaluate ${workflow}`} verb="Start experiment" onConfirm={start}>
      <p className="muted">Runs the latest version on each example of the dataset that was pushed with it.</p>
      <label className="field">
        <span className="label">Model</span>
        <input name="model" placeholder="Default, or another alias or provider/id" />
      </label>
      <label className="field">
        <span className="label">Runs of each example</span>
        <input name="repeat" type="number" min={1} defaultValue={1} required />
      </label>
    </Confirm>
  );
}
