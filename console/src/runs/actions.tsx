import type { ReactNode } from 'react';
import type { DeploymentInfo } from '../../../src/client/stepwell.ts';
import type { Plan } from '../../../src/plan/plan.ts';
import { hasEnded, type Run } from '../../../src/plan/run.ts';
import { stepNames } from '../../../src/plan/walk.ts';
import { path, post, request } from '../api.ts';
import { go, links } from '../route.ts';
import { Confirm } from '../ui/confirm.tsx';
import { Icon } from '../ui/icon.tsx';
import { useResource } from '../use-resource.ts';

export function Actions({ run, plan }: { run: Run; plan: Plan | undefined }): ReactNode {
  const { id, status } = run;
  const temporal = useResource<DeploymentInfo>('/deployment').data?.temporal;
  const remove = async (): Promise<void> => {
    await request(path`/runs/${id}`, { method: 'DELETE' });
    go(links.runs());
  };
  return (
    <>
      {temporal?.uiUrl && status !== 'created' && (
        <a
          className="button quiet"
          href={temporal.uiUrl.replace(/\/$/, '') + path`/namespaces/${temporal.namespace}/workflows/${id}`}
          target="_blank"
          rel="noreferrer"
        >
          Temporal UI
          <Icon name="external" />
        </a>
      )}
      {status === 'created' && (
        <Confirm label="Start" title="Start this run?" verb="Start run" onConfirm={() => post(path`/runs/${id}/start`)}>
          <p>Its input cannot be changed afterwards.</p>
        </Confirm>
      )}
      {hasEnded(status) ? (
        <>
          {plan && <Rerun label="Rerun" id={id} plan={plan} />}
          <Confirm key="delete" label="Delete" title="Delete this run?" verb="Delete run" danger onConfirm={remove}>
            <p>Its history and files are removed for good.</p>
          </Confirm>
        </>
      ) : (
        <Confirm
          label="Cancel"
          title="Cancel this run?"
          verb="Cancel run"
          danger
          onConfirm={() => post(path`/runs/${id}/cancel`)}
        >
          <p>Calls in flight are closed, and open waits are withdrawn. You can rerun it afterwards.</p>
        </Confirm>
      )}
    </>
  );
}

export function Rerun({ label, id, plan, from }: { label: string; id: string; plan: Plan; from?: string }): ReactNode {
  const rerun = async (form: FormData): Promise<void> => {
    const options = { from: form.get('from') || undefined, latest: form.has('latest') };
    go(links.run((await post<Run>(path`/runs/${id}/rerun`, options)).id));
  };
  return (
    <Confirm label={label} title="Run it again" verb="Start new run" onConfirm={rerun}>
      <p className="muted">
        A new run reuses the finished calls before the step that you choose. From there on, calls are made again, side
        effects included.
      </p>
      <label className="field">
        <span className="label">From</span>
        <select name="from" defaultValue={from ?? ''}>
          <option value="">Where it stopped: reuse every finished call</option>
          {stepNames(plan.body).map((name) => (
            <option key={name} value={name}>
              {name}
            </option>
          ))}
        </select>
      </label>
      <label className="row">
        <input type="checkbox" name="latest" />
        Use the latest pushed version
      </label>
    </Confirm>
  );
}
