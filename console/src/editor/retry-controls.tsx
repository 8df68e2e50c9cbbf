import { type ReactNode, useId, useMemo } from 'react';
import type { DeploymentInfo } from '../../../src/client/stepwell.ts';
import { defaultCeilings } from '../../../src/plan/limits.ts';
import type { Plan } from '../../../src/plan/plan.ts';
import { useResource } from '../use-resource.ts';
import { type Retry, type RetrySetting, retrySettings } from './retry-settings.ts';
import type { Edit } from './yaml-edit.ts';

const mostOffered = 10;

interface Props {
  text: string;
  plan: Plan;
  onEdit(edit: Edit): void;
}

export function RetryControls({ text, plan, onEdit }: Props): ReactNode {
  const settings = useMemo(() => retrySettings(text, plan), [text, plan]);
  const ceilings = useResource<DeploymentInfo>('/deployment').data?.settings.ceilings ?? defaultCeilings;
  const isPipeline = plan.format === 'pipeline';
  const most = Math.min(isPipeline ? ceilings.PipelineAttempts : ceilings.Attempts, mostOffered);
  const choices: Retry[] = [
    { mode: 'never' },
    ...(isPipeline ? [{ mode: 'automatic' } as const] : []),
    ...Array.from({ length: most - 1 }, (_, i) => ({ mode: 'automatic', tries: i + 2 }) as const),
  ];
  return (
    <div className="padded stack">
      <p className="hint">
        {isPipeline
          ? 'A step can be retried if it only reads from the web, and is not inside a parallel step.'
          : 'How often each call of a step is tried.'}{' '}
        {!settings.some(({ step }) => step) && 'This workflow has no such step.'}
      </p>
      {settings.map((setting) => (
        <Control key={setting.step ?? ''} setting={setting} choices={choices} onEdit={onEdit} />
      ))}
    </div>
  );
}

function Control(props: { setting: RetrySetting; choices: Retry[]; onEdit(edit: Edit): void }): ReactNode {
  const id = useId();
  const { step, current, canInherit, change } = props.setting;
  const all: Retry[] = [...(canInherit ? [{ mode: 'inherit' } as const] : []), ...props.choices, current];
  const byWords = new Map(all.map((retry) => [wordsFor(retry), retry]));
  return (
    <div className="setting">
      <label className="label clamp" htmlFor={id}>
        {step ?? 'Workflow default'}
      </label>
      <select
        id={id}
        value={wordsFor(current)}
        onChange={(event) => props.onEdit(change(byWords.get(event.target.value) ?? current))}
      >
        {[...byWords.keys()].map((words) => (
          <option key={words}>{words}</option>
        ))}
      </select>
    </div>
  );
}

function wordsFor(retry: Retry): string {
  if (retry.mode === 'automatic') return retry.tries ? `Up to ${retry.tries} tries` : 'Automatic';
  return retry.mode === 'inherit' ? 'Inherit' : 'Never retry';
}
