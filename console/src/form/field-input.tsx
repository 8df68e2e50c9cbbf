import { type ChangeEvent, type ReactNode, useId } from 'react';
import { asText, type Json } from '../../../src/plan/json.ts';
import type { Problem } from '../../../src/plan/schema.ts';
import { Icon } from '../ui/icon.tsx';
import { type Draft, draftOf } from './draft.ts';
import type { Field } from './field.ts';

interface Props {
  field: Field;
  draft: Draft;
  label: string;
  /** As the server's problems name it. */
  path: string;
  problems: Problem[];
  /** Some group around it may be left out, so the browser must not insist on it. */
  lenient?: boolean;
  onChange(draft: Draft): void;
}

const mostButtons = 3;
const placeholders: Partial<Record<Field['kind'], string>> = { json: 'JSON', any: 'Text or JSON' };

export function FieldInput(props: Props): ReactNode {
  const { field, draft, label, path, problems, lenient, onChange } = props;
  const id = useId();
  const problem = problems.find((found) => found.field === path);
  const required = field.required && !lenient;
  const title = (
    <>
      {field.title ?? label}
      {!field.required && field.initial === undefined && <span className="optional"> optional</span>}
    </>
  );
  const notes = (field.description || problem) && (
    <div id={`${id}notes`}>
      {field.description && <p className="hint">{field.description}</p>}
      {problem && <p className="hint wrong">{problem.message}</p>}
    </div>
  );
  const type = (event: ChangeEvent<{ value: string }>): void => onChange({ ...draft, text: event.target.value });

  if (field.kind === 'group' && !path) return <Parts {...props} />;
  if (field.kind === 'group' || field.kind === 'list') {
    return (
      <fieldset className="group">
        <legend className="label">{title}</legend>
        {notes}
        <Parts {...props} lenient={lenient || (field.kind === 'group' && !field.required)} />
      </fieldset>
    );
  }
  if (field.kind === 'choice' && field.required && field.choices.length <= mostButtons) {
    return (
      <fieldset className="field">
        <legend className="label">{title}</legend>
        <div className="row">
          {field.choices.map((choice) => {
            const value = JSON.stringify(choice);
            return (
              <label key={value} className="option">
                <input type="radio" name={id} {...{ value, required }} checked={draft.text === value} onChange={type} />
                {wordFor(choice)}
              </label>
            );
          })}
        </div>
        {notes}
      </fieldset>
    );
  }

  const common = { id, required, 'aria-invalid': Boolean(problem), 'aria-describedby': `${id}notes` };
  const typed = { ...common, value: draft.text, onChange: type };
  const control = (): ReactNode => {
    switch (field.kind) {
      case 'choice':
        return (
          <select {...typed}>
            <option value="">Choose…</option>
            {field.choices.map((choice) => (
              <option key={JSON.stringify(choice)} value={JSON.stringify(choice)}>
                {wordFor(choice)}
              </option>
            ))}
          </select>
        );
      case 'file':
        return (
          <input
            {...common}
            type="file"
            multiple={field.multiple}
            onChange={(event) => onChange({ ...draft, files: [...(event.target.files ?? [])] })}
          />
        );
      case 'date':
        return <input {...typed} type="date" />;
      case 'number':
      case 'integer':
        return <input {...typed} type="number" step={field.kind === 'integer' ? 1 : 'any'} />;
      default:
        return <textarea {...typed} className={field.kind} placeholder={placeholders[field.kind]} />;
    }
  };
  return (
    <div className="field">
      <label className="label" htmlFor={id}>
        {title}
      </label>
      {control()}
      {notes}
    </div>
  );
}

function Parts({ field, draft, label, path, onChange, ...passed }: Props): ReactNode {
  const setParts = (parts: Draft[]): void => onChange({ ...draft, parts });
  const inputOf = (part: Draft, i: number, member: Field, name: string, at: string): ReactNode => (
    <FieldInput
      key={part.key}
      {...passed}
      field={member}
      draft={part}
      label={name}
      path={at}
      onChange={(changed) => setParts(draft.parts.with(i, changed))}
    />
  );
  if (field.kind === 'group') {
    return draft.parts.map((part, i) => {
      const [name, member] = field.members[i] as [string, Field];
      return inputOf(part, i, member, name, path ? `${path}.${name}` : name);
    });
  }
  if (field.kind !== 'list') return null;
  return (
    <>
      {draft.parts.map((part, i) => (
        <div key={part.key} className="item">
          {inputOf(part, i, field.item, `${label} ${i + 1}`, `${path}[${i}]`)}
          <button
            type="button"
            className="quiet"
            aria-label={`Remove ${label} ${i + 1}`}
            onClick={() => setParts(draft.parts.toSpliced(i, 1))}
          >
            <Icon name="close" />
          </button>
        </div>
      ))}
      <div>
        <button type="button" onClick={() => setParts([...draft.parts, draftOf(field.item)])}>
          <Icon name="plus" />
          Add to {label}
        </button>
      </div>
    </>
  );
}

function wordFor(choice: Json): string {
  if (typeof choice === 'boolean') return choice ? 'Yes' : 'No';
  return asText(choice);
}
