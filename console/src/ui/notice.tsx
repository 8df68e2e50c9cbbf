import type { ReactNode } from 'react';
import { Icon } from './icon.tsx';

interface Props {
  state: 'failed' | 'waiting' | 'completed';
  title?: string;
  children: ReactNode;
}

export function Notice({ state, title, children }: Props): ReactNode {
  return (
    <div className="notice" data-state={state} role={state === 'failed' ? 'alert' : 'status'}>
      <Icon name={state === 'completed' ? state : 'alert'} />
      <div>
        {title && <strong>{title}</strong>}
        <div className="prose">{children}</div>
      </div>
    </div>
  );
}

export function Failure({ error }: { error: Error | undefined }): ReactNode {
  return error && <Notice state="failed">{error.message}</Notice>;
}
