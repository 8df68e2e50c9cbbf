import { type ChangeEvent, type ReactNode, useId, useState } from 'react';
import { type EditType, editType } from '../../../src/client/review-edits.ts';
import { keysOf } from '../../../src/plan/field-path.ts';
import { asText, type Json, own } from '../../../src/plan/json.ts';
import type { Review, ReviewField, ReviewReason } from '../../../src/plan/review.ts';
import { counted } from '../format.ts';
import { Failure } from '../ui/notice.tsx';
import { ShowMore, Value } from '../ui/value.tsx';
import { useAction } from '../use-action.ts';
import { Documents } from './documents.tsx';

interface Props {
  runId: string;
  review: Review;
  verb: string;
  decline: ReactNode;
  onSubmit(answer: Json): Promise<unknown>;
}

const firstFields = 100;

const whys: Partial<Record<ReviewReason, string>> = {
  low_confidence: 'Low confidence',
  missing_confidence: 'No confidence',
};

/** The documents beside the fields. Only the fields that were changed are sent. */
export function ReviewForm({ runId, review, verb, decline, onSubmit }: Props): ReactNode {
  const id = useId();
  const [texts, setTexts] = useState<Record<string, string>>({});
  const [limit, setLimit] = useState(firstFields);
  const { busy, error, perform } = useAction();
  const edited = review.fields.filter((field) => (own(texts, field.pointer) ?? textOf(field)) !== textOf(field));
  const edits = edited.map((field) => [field.pointer, read(texts[field.pointer] ?? '', editType(field, review))]);
  const [marked, others] = [true, false].map((wanted) => review.fields.filter((f) => f.needsReview === wanted));
  const list = (fields: ReviewField[] = []): ReactNode => (
    <div className="stack">
      {fields.slice(0, limit).map((field) => (
        <Entry
          key={field.pointer}
          field={field}
          kind={editType(field, review)}
          text={own(texts, field.pointer) ?? textOf(field)}
          onChange={({ target }) => setTexts({ ...texts, [field.pointer]: target.value })}
        />
      ))}
      <ShowMore total={fields.length} limit={limit} onChange={setLimit} />
    </div>
  );
  return (
    <div className={review.files.length ? 'review with-files' : 'review'}>
      {review.files.length > 0 && <Documents runId={runId} files={review.files} />}
      <form
        className="stack"
        aria-labelledby={id}
        // Enter after a corrected figure must not approve the fields that are still unread.
        onKeyDown={(event) =>
          event.key === 'Enter' && event.target instanceof HTMLInputElement && event.preventDefault()
        }
        onSubmit={(event) => {
          event.preventDefault();
          void perform(() => onSubmit({ edits: Object.fromEntries(edits) }));
        }}
      >
        <h3 id={id}>{counted(marked?.length ?? 0, 'field')} to check</h3>
        {list(marked)}
        {others?.[0] && (
          <details open={others.length <= 12}>
            <summary>{counted(others.length, 'other field')}</summary>
            {list(others)}
          </details>
        )}
        <div className="verdict stack">
          <Failure error={error} />
          <div className="row">
            <button type="submit" className="primary" aria-disabled={busy}>
              {edits.length ? `${verb} with ${counted(edits.length, 'edit')}` : verb}
            </button>
            {decline}
          </div>
        </div>
      </form>
    </div>
  );
}

interface EntryProps {
  field: ReviewField;
  kind: EditType;
  text: string;
  onChange(event: ChangeEvent<{ value: string }>): void;
}

function Entry({ field, kind, text, onChange }: EntryProps): ReactNode {
  const id = useId();
  const { pointer, label, description, display, needsReview, reason, confidence } = field;
  const control = { id, value: text, onChange, placeholder: 'No value' };
  return (
    <div className="field entry" data-marked={needsReview}>
      <div className="row">
        <label className="label" htmlFor={id}>
          {label ?? keysOf(pointer).join(' › ')}
        </label>
        {needsReview && whys[reason] && <span className="tag">{whys[reason]}</span>}
        {needsReview && confidence !== undefined && <small className="muted aside">confidence: {confidence}</small>}
      </div>
      {kind === 'boolean' ? (
        <select id={id} value={text} onChange={onChange}>
          <option value="">No value</option>
          <option value="true">Yes</option>
          <option value="false">No</option>
        </select>
      ) : kind === 'number' ? (
        <input {...control} type="number" step="any" />
      ) : (
        <textarea {...control} />
      )}
      {text !== textOf(field) && <p className="hint">Was {textOf(field) || 'empty'}</p>}
      {description && <p className="hint">{description}</p>}
      {display !== undefined && <Value value={display} />}
    </div>
  );
}

function textOf({ value }: ReviewField): string {
  return value === null ? '' : asText(value);
}

function read(text: string, kind: EditType): Json {
  if (text === '') return null;
  if (kind === 'number') return Number(text);
  return kind === 'boolean' ? text === 'true' : text;
}
