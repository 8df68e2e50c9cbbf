import { type ReactNode, useState } from 'react';
import type { ExampleResult, Experiment, Trial } from '../../../src/evals/evaluations.ts';
import { path, post } from '../api.ts';
import { links } from '../route.ts';
import { Confirm } from '../ui/confirm.tsx';
import { Card, Empty, Loaded, Page } from '../ui/page.tsx';
import { Badge } from '../ui/status.tsx';
import { type Column, Table } from '../ui/table.tsx';
import { LongText } from '../ui/value.tsx';
import { useResource } from '../use-resource.ts';
import { Bar, greatest } from './charts.tsx';
import { chartedMeasures, measures, score } from './measures.ts';
import { Outcome, Setup } from './outcome.tsx';

function pollMs({ status }: Experiment): number {
  return status === 'running' ? 1500 : 30_000;
}

export default function ExperimentPage({ id }: { id: string }): ReactNode {
  const resource = useResource<Experiment>(path`/experiments/${id}`, pollMs);
  return <Loaded resource={resource}>{(experiment) => <Results {...experiment} />}</Loaded>;
}

function Results(experiment: Experiment): ReactNode {
  const { id, workflow, status, examples, passThreshold, spread } = experiment;
  const [failedOnly, setFailedOnly] = useState(false);
  const rows = examples.filter(({ passed }) => !(passed && failedOnly));
  const columns: Column<ExampleResult>[] = [
    { title: 'Example', cell: (example) => <Example {...example} /> },
    {
      title: 'Outcome',
      cell: ({ passed }) => <Badge state={passed ? 'completed' : 'failed'}>{passed ? 'passed' : 'failed'}</Badge>,
    },
    ...chartedMeasures(examples).map((measure) => {
      const top = greatest(
        measure,
        examples.map((example) => example[measure.key]),
      );
      const cell = (row: ExampleResult): ReactNode => <Bar measure={measure} value={row[measure.key]} top={top} />;
      return { title: measure.label, cell };
    }),
  ];
  const change = (verb: 'cancel' | 'resume') => (): Promise<unknown> => post(path`/experiments/${id}/${verb}`);
  const actions = (
    <>
      {status === 'interrupted' && (
        <Confirm label="Resume" title="Resume this experiment?" verb="Resume experiment" onConfirm={change('resume')}>
          <p>The server runs the examples that are left.</p>
        </Confirm>
      )}
      {(status === 'running' || status === 'interrupted') && (
        <Confirm
          label="Cancel"
          title="Cancel this experiment?"
          verb="Cancel experiment"
          danger
          onConfirm={change('cancel')}
        >
          <p>Its open runs are cancelled too.</p>
        </Confirm>
      )}
    </>
  );
  const filter = (
    <label className="row">
      <input type="checkbox" checked={failedOnly} onChange={(event) => setFailedOnly(event.target.checked)} />
      Failed only
    </label>
  );
  return (
    <Page
      title={workflow.name}
      parent={{ label: 'Experiments', link: links.experiments(workflow.name) }}
      badges={<Outcome {...experiment} />}
      about={<Setup {...experiment} />}
      actions={actions}
    >
      <dl className="card figures">
        {measures.map(({ key, label, format }) => (
          <div key={key}>
            <dt>{label}</dt>
            <dd>
              {format(experiment[key])}
              {key === 'score' && (
                <small>
                  {spread && ` ± ${format(spread.deviation)},`} a run passes at {format(passThreshold)}
                </small>
              )}
            </dd>
          </div>
        ))}
      </dl>
      <Card title="Examples" actions={filter}>
        {rows.length ? (
          <Table rows={rows} keyOf={({ name }) => name} columns={columns} />
        ) : (
          <Empty icon="experiments" title={examples.length ? 'No example failed' : 'No example has been scored yet'} />
        )}
      </Card>
    </Page>
  );
}

function Example({ name, trials }: ExampleResult): ReactNode {
  const [isOpen, setOpen] = useState(false);
  return (
    <details className="example" onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>{name}</summary>
      {isOpen && trials.map((trial) => <Verdicts key={trial.pass} {...trial} />)}
    </details>
  );
}

function Verdicts({ pass, runId, error, verdicts }: Trial): ReactNode {
  return (
    <div className="verdicts labelled">
      {runId && <a href={links.run(runId)}>Run {pass}</a>}
      {error && <p className="hint wrong">{error}</p>}
      {verdicts.map((verdict) => (
        <div key={verdict.evaluator}>
          <strong>{verdict.evaluator}</strong> {score.format(verdict.score)} {verdict.label}
          <div className="hint">
            <LongText text={[verdict.error ?? [], verdict.details].flat().join('\n')} />
          </div>
        </div>
      ))}
    </div>
  );
}
