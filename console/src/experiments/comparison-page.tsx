import type { ReactNode } from 'react';
import type { Change, Comparison, ExampleChange } from '../../../src/evals/evaluations.ts';
import { path } from '../api.ts';
import { counted } from '../format.ts';
import { links } from '../route.ts';
import { Card, Loaded, Page } from '../ui/page.tsx';
import { Badge, type State } from '../ui/status.tsx';
import { type Column, Table } from '../ui/table.tsx';
import { useResource } from '../use-resource.ts';
import { Bar, greatest } from './charts.tsx';
import { chartedMeasures, type Measure, measures, score } from './measures.ts';
import { Outcome, Setup } from './outcome.tsx';

const states: Record<ExampleChange['outcome'], State> = {
  regressed: 'failed',
  improved: 'completed',
  unchanged: 'skipped',
  added: 'pending',
  removed: 'pending',
};
const sides = ['before', 'after'] as const;

export default function ComparisonPage({ before, after }: { before: string; after: string }): ReactNode {
  const resource = useResource<Comparison>(path`/experiments/${before}/compare/${after}`);
  return <Loaded resource={resource}>{(comparison) => <SideBySide {...comparison} />}</Loaded>;
}

function SideBySide(comparison: Comparison): ReactNode {
  const { before, after, totals, examples, regressions, improvements, regressionThreshold } = comparison;
  const columns: Column<ExampleChange>[] = [
    {
      title: 'Example',
      cell: ({ name, runIds }) => (
        <>
          <strong className="clamp">{name}</strong>
          <small className="row">
            {sides.map((side) => {
              const runId = runIds[side];
              return (
                runId && (
                  <a key={side} href={links.run(runId)}>
                    Run {side}
                  </a>
                )
              );
            })}
          </small>
        </>
      ),
    },
    { title: 'Change', cell: ({ outcome }) => <Badge state={states[outcome]}>{outcome}</Badge> },
    ...chartedMeasures([before, after]).map((measure) => {
      const top = greatest(
        measure,
        examples.flatMap((example) => sides.map((side) => example[measure.key][side])),
      );
      const cell = (row: ExampleChange): ReactNode =>
        sides.map((side) => (
          <Bar key={side} measure={measure} value={row[measure.key][side]} top={top} earlier={side === 'before'} />
        ));
      return { title: measure.label, cell };
    }),
  ];
  const badges = (
    <>
      <Badge state={regressions ? 'failed' : 'completed'}>{counted(regressions, 'regression')}</Badge>
      {improvements > 0 && <Badge state="completed">{counted(improvements, 'improvement')}</Badge>}
    </>
  );
  return (
    <Page
      title={`${after.workflow.name}, compared`}
      parent={{ label: 'Experiments', link: links.experiments(after.workflow.name) }}
      badges={badges}
      about={`An example has regressed if its score, or one evaluator's, dropped by more than ${regressionThreshold}.`}
      actions={
        <a className="button" href={links.comparison(after.id, before.id)}>
          Swap
        </a>
      }
    >
      <div className="tiles">
        {sides.map((side) => (
          <div key={side} className="side" data-earlier={side === 'before'}>
            <Card title={side === 'before' ? 'Before' : 'After'} actions={<Outcome {...comparison[side]} />} padded>
              <Setup {...comparison[side]} />
            </Card>
          </div>
        ))}
      </div>
      <dl className="card figures">
        {measures.map((measure) => (
          <Total key={measure.key} label={measure.label} measure={measure} change={totals[measure.key]} />
        ))}
        {Object.entries(totals.evaluators).map(([name, change]) => (
          <Total key={`by ${name}`} label={`Score by ${name}`} measure={score} change={change} />
        ))}
      </dl>
      <Card title="Examples">
        <Table rows={examples} keyOf={({ name }) => name} columns={columns} />
      </Card>
    </Page>
  );
}

function Total({ label, measure, change }: { label: string; measure: Measure; change: Change }): ReactNode {
  const { before, after, delta } = change;
  const { format, key } = measure;
  const isBetter = delta !== null && delta > 0 === (key === 'score');
  return (
    <div>
      <dt>{label}</dt>
      <dd>
        <small>{format(before)} → </small>
        {format(after)}
        {delta !== null && format(before) !== format(after) && (
          <div className="delta" data-state={isBetter ? 'completed' : 'failed'}>
            {delta > 0 ? '+' : '−'}
            {format(Math.abs(delta))}
          </div>
        )}
      </dd>
    </div>
  );
}
