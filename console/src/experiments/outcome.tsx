import type { ReactNode } from 'react';
import type { ExperimentSummary } from '../../../src/evals/evaluations.ts';
import { counted, shortVersion } from '../format.ts';
import { links } from '../route.ts';
import { Badge, When } from '../ui/status.tsx';

export function Outcome({ status, passed, done, total, failed }: ExperimentSummary): ReactNode {
  if (status === 'running') return <Badge state="running">{`${done} of ${total} done`}</Badge>;
  if (status !== 'completed') return <Badge state="stopped">{status}</Badge>;
  return passed ? (
    <Badge state="completed">passed</Badge>
  ) : (
    <Badge state="failed">{`${failed} of ${total} failed`}</Badge>
  );
}

/** What an experiment tried. */
export function Setup({ id, workflow, model, repeat, scripted, live, createdAt }: ExperimentSummary): ReactNode {
  return (
    <span className="facts">
      <a href={links.experiment(id)}>
        <code>{id}</code>
      </a>
      <a href={links.workflow(workflow.name, workflow.version)}>Version {shortVersion(workflow.version)}</a>
      {model.length > 0 && <span>{model.join(', ')}</span>}
      {repeat > 1 && <span>{counted(repeat, 'run')} of each example</span>}
      {scripted && <span className="tag">scripted replies</span>}
      {live && <span className="tag">live</span>}
      <When time={createdAt} />
    </span>
  );
}
