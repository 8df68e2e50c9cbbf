import type { ReactNode } from 'react';
import type { Page, WorkflowInfo } from '../../../src/client/stepwell.ts';
import { useResource } from '../use-resource.ts';

export function WorkflowFilter({ value = '', onChange }: { value?: string; onChange(name: string): void }): ReactNode {
  const { data } = useResource<Page<WorkflowInfo>>('/workflows?limit=1000');
  const names = new Set(['', ...(data?.items ?? []).map(({ name }) => name), value]);
  return (
    <select aria-label="Workflow" value={value} onChange={(event) => onChange(event.target.value)}>
      {[...names].map((name) => (
        <option key={name} value={name}>
          {name || 'All workflows'}
        </option>
      ))}
    </select>
  );
}
