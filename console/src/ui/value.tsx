import { type ReactNode, useMemo, useState } from 'react';
import { isObject, type Json } from '../../../src/plan/json.ts';
import { count } from '../format.ts';

/** In characters. */
const firstPart = { code: 4000, prose: 40_000 };

/** Text of any length. The page gets only as much of it as the reader asks for. */
export function LongText({ text, code }: { text: string; code?: boolean }): ReactNode {
  const [limit, setLimit] = useState(code ? firstPart.code : firstPart.prose);
  return (
    <div className={code ? 'code' : 'prose'}>
      {text.slice(0, limit)}
      {text.length > limit && (
        <button type="button" className="link" onClick={() => setLimit(limit * 8)}>
          … show more ({count(text.length - limit)} characters left)
        </button>
      )}
    </div>
  );
}

/** A string, or a conversation's request or answer, as text; anything else as JSON. */
export function Value({ value }: { value: Json }): ReactNode {
  const isMessage = isObject(value) && /^(Content|Prompt)$/.test(Object.keys(value).join());
  const said = isMessage ? Object.values(value)[0] : value;
  const text = useMemo(() => (typeof said === 'string' ? said : JSON.stringify(value, null, 2)), [said, value]);
  return <LongText text={text} code={typeof said !== 'string'} />;
}

export function Labelled({ label, children }: { label: string; children: ReactNode }): ReactNode {
  return (
    <section className="labelled" aria-label={label}>
      <h3>{label}</h3>
      {children}
    </section>
  );
}

/** Lengthens a list of which only the first `limit` items are shown. */
export function ShowMore({
  total,
  limit,
  onChange,
}: {
  total: number;
  limit: number;
  onChange(limit: number): void;
}): ReactNode {
  if (total <= limit) return null;
  return (
    <button type="button" className="quiet more" onClick={() => onChange(limit * 5)}>
      Show more ({count(total - limit)} left)
    </button>
  );
}
