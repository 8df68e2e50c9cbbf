import { type ReactNode, useState } from 'react';
import type { Json, JsonObject } from '../../../src/plan/json.ts';
import { ApiError } from '../api.ts';
import { Failure } from '../ui/notice.tsx';
import { useAction } from '../use-action.ts';
import { type Draft, draftOf, valueOfDraft } from './draft.ts';
import { type Field, fieldOf } from './field.ts';
import { FieldInput } from './field-input.tsx';

interface Props {
  /** Read once: give the form a `key` that changes with it. */
  schema: JsonObject;
  label: string;
  verb: string;
  disabled?: boolean;
  onSubmit(value: Json): Promise<unknown>;
  /** More buttons. */
  children?: ReactNode;
}

const asJson: Field = { kind: 'json', required: true };

/** A form made from a JSON Schema. Ctrl+Enter sends it. */
export function SchemaForm({ schema, label, verb, disabled, onSubmit, children }: Props): ReactNode {
  const [fields] = useState(() => fieldOf(schema));
  const fresh = (): Record<'form' | 'json', Draft> => ({ form: draftOf(fields), json: draftOf(asJson) });
  const [drafts, setDrafts] = useState(fresh);
  const [mode, setMode] = useState<'form' | 'json'>('form');
  const { busy, error, perform } = useAction();
  const submit = async (): Promise<void> => {
    await onSubmit((await valueOfDraft(mode === 'form' ? fields : asJson, drafts[mode], label)) ?? null);
    setDrafts(fresh());
  };
  const toggle = (): void => {
    // A file that was picked would not be shown as picked when the form came back.
    const withoutFiles = (draft: Draft): Draft => ({ ...draft, files: [], parts: draft.parts.map(withoutFiles) });
    setDrafts({ ...drafts, form: withoutFiles(drafts.form) });
    setMode(mode === 'form' ? 'json' : 'form');
  };
  return (
    <form
      className="stack"
      aria-label={label}
      onKeyDown={({ key, ctrlKey, metaKey, currentTarget }) => {
        if (key === 'Enter' && (ctrlKey || metaKey)) currentTarget.requestSubmit();
      }}
      onSubmit={(event) => {
        event.preventDefault();
        if (!disabled) void perform(submit);
      }}
    >
      <FieldInput
        key={drafts[mode].key}
        field={mode === 'form' ? fields : asJson}
        draft={drafts[mode]}
        label={label}
        path=""
        problems={error instanceof ApiError && mode === 'form' ? error.problems : []}
        onChange={(draft) => setDrafts({ ...drafts, [mode]: draft })}
      />
      <Failure error={error} />
      <div className="row">
        <button type="submit" className="primary" aria-disabled={busy || disabled}>
          {verb}
        </button>
        {children}
        {fields.kind === 'group' && (
          <button type="button" className="link aside" onClick={toggle}>
            {mode === 'form' ? 'Write JSON' : 'Use the form'}
          </button>
        )}
      </div>
    </form>
  );
}
