import { type ReactNode, useState } from 'react';
import type { Json } from '../../../src/plan/json.ts';
import type { Trigger } from '../../../src/plan/plan.ts';
import { SchemaForm } from './schema-form.tsx';

interface Props {
  triggers: Trigger[];
  kind: 'New' | 'Continue';
  disabled?: boolean;
  onSubmit(request: { trigger: string; input: Json }): Promise<unknown>;
}

const justPrompt = { type: 'object', required: ['Prompt'], properties: { Prompt: { type: 'string' } } };

/** The request that opens a turn. */
export function TriggerForm({ triggers, kind, disabled, onSubmit }: Props): ReactNode {
  const [chosen, setChosen] = useState('');
  const fitting = triggers.flatMap((trigger) => (trigger.kind === kind ? [trigger] : []));
  const trigger = fitting.find(({ name }) => name === chosen) ?? fitting[0];
  if (!trigger) return <p className="muted">Only its schedule starts this workflow.</p>;
  return (
    <>
      {fitting.length > 1 && (
        <label className="field">
          <span className="label">Trigger</span>
          <select value={trigger.name} onChange={(event) => setChosen(event.target.value)}>
            {fitting.map(({ name }) => (
              <option key={name}>{name}</option>
            ))}
          </select>
        </label>
      )}
      <SchemaForm
        key={trigger.name}
        schema={trigger.schema ?? justPrompt}
        label={kind === 'New' ? 'Input' : 'Next turn'}
        verb={kind === 'New' ? 'Start run' : 'Send'}
        disabled={disabled}
        onSubmit={(input) => onSubmit({ trigger: trigger.name, input })}
      />
    </>
  );
}
