import { type KeyboardEvent, type ReactNode, useId } from 'react';

interface Props {
  panels: Record<string, ReactNode>;
  current: string;
  onChange(tab: string): void;
}

/** A card with several panels. The arrow keys move between their tabs. */
export function Tabs({ panels, current, onChange }: Props): ReactNode {
  const id = useId();
  const names = Object.keys(panels);
  const at = Math.max(names.indexOf(current), 0);
  const move = ({ key, currentTarget }: KeyboardEvent): void => {
    const to = { ArrowRight: (at + 1) % names.length, ArrowLeft: (at || names.length) - 1 }[key];
    if (to === undefined) return;
    onChange(names[to] ?? current);
    (currentTarget.children[to] as HTMLElement).focus();
  };
  return (
    <section className="card">
      <div role="tablist" onKeyDown={move}>
        {names.map((name, i) => (
          <button
            key={name}
            id={`${id}${i}`}
            type="button"
            role="tab"
            aria-selected={i === at}
            tabIndex={i === at ? 0 : -1}
            onClick={() => onChange(name)}
          >
            {name}
          </button>
        ))}
      </div>
      <div key={at} role="tabpanel" aria-labelledby={`${id}${at}`}>
        {Object.values(panels)[at]}
      </div>
    </section>
  );
}
