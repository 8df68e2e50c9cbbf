import { type KeyboardEvent, type ReactNode, useEffect, useId, useRef, useState } from 'react';
import { duration } from '../format.ts';
import { Icon } from '../ui/icon.tsx';
import { Empty } from '../ui/page.tsx';
import { type Span, type Story, stateOf } from './story.ts';

const rowHeight = 30;
const visibleRows = 12;
const spareRows = 8;

interface Props {
  story: Story;
  selected: Span | undefined;
  onSelect(span: Span): void;
}

/** Every pass through every step, as a tree of bars. Only the rows in view are in the page. */
export function Timeline({ story, selected, onSelect }: Props): ReactNode {
  const id = useId();
  const list = useRef<HTMLDivElement>(null);
  const [top, setTop] = useState(0);
  const [folded, setFolded] = useState<ReadonlySet<Span>>(new Set());
  const [filter, setFilter] = useState('');
  const wanted = filter.trim().toLowerCase();
  const all = story.spans((span) => !wanted && folded.has(span));
  const rows = wanted ? all.filter((span) => `${span.name} ${stateOf(span)}`.toLowerCase().includes(wanted)) : all;
  const at = selected ? rows.indexOf(selected) : -1;

  // Only a new selection scrolls: rows that arrive above it must not pull the reader back.
  useEffect(() => {
    if (!list.current || at < 0) return;
    const { scrollTop } = list.current;
    list.current.scrollTop = Math.min(at * rowHeight, Math.max(scrollTop, (at + 1 - visibleRows) * rowHeight));
  }, [selected]);

  const fold = (span: Span, shut: boolean): void =>
    setFolded(new Set([...folded].filter((other) => other !== span).concat(shut ? span : [])));
  const onKeyDown = (event: KeyboardEvent): void => {
    const steps = { ArrowDown: 1, ArrowUp: -1, PageDown: visibleRows, PageUp: -visibleRows };
    const step = { ...steps, End: rows.length, Home: -rows.length }[event.key];
    const next = step && rows[Math.max(0, Math.min(rows.length - 1, at + step))];
    if (next) onSelect(next);
    else if (selected && /^Arrow(Left|Right)$/.test(event.key)) fold(selected, event.key === 'ArrowLeft');
    else return;
    event.preventDefault();
  };

  if (!all.length) return <Empty icon="pending" title="No step has started" />;
  const first = Math.max(0, Math.min(Math.floor(top / rowHeight), rows.length - visibleRows) - spareRows);
  return (
    <div className="timeline">
      <input
        type="search"
        aria-label="Find a step"
        placeholder="Find a step, or a state such as failed"
        value={filter}
        onChange={(event) => setFilter(event.target.value)}
      />
      {!rows.length && <p className="padded muted">No step matches.</p>}
      <div
        ref={list}
        role="tree"
        aria-label="Timeline"
        aria-activedescendant={selected && `${id}${selected.id}`}
        tabIndex={0}
        style={{ maxHeight: visibleRows * rowHeight }}
        onScroll={(event) => setTop(event.currentTarget.scrollTop)}
        onKeyDown={onKeyDown}
      >
        <div style={{ height: rows.length * rowHeight, paddingTop: first * rowHeight }}>
          {rows.slice(first, first + visibleRows + 2 * spareRows).map((span) => (
            // biome-ignore lint/a11y: the tree takes the focus and the keys for its rows
            <div
              key={span.id}
              id={`${id}${span.id}`}
              role="treeitem"
              aria-label={`${span.name}, ${stateOf(span)}`}
              aria-level={span.depth + 1}
              aria-selected={span === selected}
              aria-expanded={span.children.length ? !folded.has(span) : undefined}
              data-state={stateOf(span)}
              style={{ height: rowHeight }}
              onClick={() => onSelect(span)}
            >
              <Row span={span} onFold={() => fold(span, !folded.has(span))} />
            </div>
          ))}
        </div>
      </div>
    </div>
  );
}

function Row({ span, onFold }: { span: Span; onFold(): void }): ReactNode {
  const { name, pass, depth, turn, start, children } = span;
  const turnEnd = turn.ended && !turn.open.size ? turn.latest : Math.max(turn.latest, Date.now());
  const ms = (span.end ?? turnEnd) - start;
  const share = (part: number): string => `${(100 * part) / Math.max(turnEnd - turn.span.start, 1)}%`;
  return (
    <>
      <span className="name" style={{ paddingLeft: Math.min(depth, 8) * 14 }}>
        <button
          type="button"
          className="fold"
          aria-label="Fold"
          tabIndex={-1}
          disabled={!children.length}
          onClick={onFold}
        />
        <Icon name={stateOf(span)} />
        <span>{name}</span>
        {pass && <small className="muted">[{pass}]</small>}
      </span>
      <span className="track">
        <span style={{ marginLeft: share(start - turn.span.start), width: share(ms) }} />
      </span>
      <small className="numeric muted">{span.state === 'skipped' ? 'skipped' : duration(ms)}</small>
    </>
  );
}
