import type { ReactNode } from 'react';
import type { RunStatus } from '../../../src/plan/run.ts';
import { ago } from '../format.ts';
import { Icon } from './icon.tsx';

/** Each has a colour and a shape of its own. */
export type State = 'pending' | 'running' | 'waiting' | 'completed' | 'skipped' | 'stopped' | 'failed';

const stateOfRun: Record<RunStatus, State> = {
  created: 'pending',
  queued: 'pending',
  running: 'running',
  waiting: 'waiting',
  completed: 'completed',
  cancelled: 'stopped',
  failed: 'failed',
  timeout: 'failed',
  unrecoverable: 'failed',
};

export function Badge({ state, children = state }: { state: State; children?: ReactNode }): ReactNode {
  return (
    <span className="badge" data-state={state}>
      <Icon name={state} />
      {children}
    </span>
  );
}

export function RunBadge({ status }: { status: RunStatus }): ReactNode {
  return <Badge state={stateOfRun[status]}>{status}</Badge>;
}

export function When({ time }: { time: string }): ReactNode {
  return (
    <time dateTime={time} title={new Date(time).toLocaleString()}>
      {ago(time)}
    </time>
  );
}
