import { type CSSProperties, type ReactNode, useMemo, useRef, useState } from 'react';
import { outlineOf } from '../../../src/plan/outline.ts';
import type { Plan } from '../../../src/plan/plan.ts';
import { count } from '../format.ts';
import { Icon } from '../ui/icon.tsx';
import type { State } from '../ui/status.tsx';
import { useWidth } from '../ui/use-width.ts';
import { type Box, headHeight, type Layout, layOut, type PlacedStep } from './layout.ts';
import './graph.css';

/** What a run adds to the drawing of its plan. */
export interface Live {
  stateOf(step: string, hook: string | undefined): { state: State; passes: number };
  selected?: string;
  onSelect(step: string, hook: string | undefined): void;
}

interface Context {
  live?: Live;
  hook?: string;
}

const margin = 48;
const smallestFit = 0.6;

export function Graph({ plan, live }: { plan: Plan; live?: Live }): ReactNode {
  const parts = useMemo(() => {
    const { body, hooks } = outlineOf(plan);
    return [body, ...hooks].map((part, i) => ({ ...part, layout: layOut(part), hook: plan.hooks[i - 1]?.name }));
  }, [plan]);
  const viewport = useRef<HTMLDivElement>(null);
  const room = useWidth(viewport);
  const [chosen, setChosen] = useState<number>();
  const width = Math.max(...parts.map(({ layout }) => layout.width)) + margin;
  const zoom = chosen ?? Math.max(smallestFit, Math.min(1, room / width));

  return (
    <div className="graph">
      <div ref={viewport} className="viewport">
        <div className="drawing" style={{ zoom }}>
          {parts.map(({ label, layout, hook }) => (
            <div key={hook ?? ''}>
              {label && <h3>{label}</h3>}
              <Steps layout={layout} live={live} hook={hook} />
            </div>
          ))}
        </div>
      </div>
      <div className="zoom">
        <button type="button" aria-label="Zoom out" onClick={() => setChosen(Math.max(zoom / 1.25, 0.2))}>
          <Icon name="minus" />
        </button>
        <button type="button" aria-label="Zoom in" onClick={() => setChosen(Math.min(zoom * 1.25, 1.6))}>
          <Icon name="plus" />
        </button>
      </div>
    </div>
  );
}

function styleOf({ x, y, width, height }: Box): CSSProperties {
  return { left: x, top: y, width, height };
}

function Steps({ layout, ...context }: { layout: Layout } & Context): ReactNode {
  const { width, height, steps, edges } = layout;
  return (
    <div className="steps" style={{ width, height }}>
      <svg width={width} height={height} aria-hidden="true">
        <path d={edges.join('')} />
      </svg>
      {steps.map((placed) => (
        <Step key={placed.step.name} placed={placed} {...context} />
      ))}
    </div>
  );
}

function Step({ placed, live, hook }: { placed: PlacedStep } & Context): ReactNode {
  const { name, type, description, when, operations } = placed.step;
  const { state, passes = 0 } = live?.stateOf(name, hook) ?? {};
  const kind = [type, ...operations].join(' · ');
  const head = {
    className: 'head',
    style: { height: headHeight(placed.step) - 2 },
    title: [name, kind, when && `if ${when}`, description].filter(Boolean).join('\n'),
    children: (
      <>
        {state && <Icon name={state} />}
        <span className="words">
          <strong>{name}</strong>
          <small>{kind}</small>
          {when && <small className="when">if {when}</small>}
        </span>
        {passes > 1 && <span className="passes">×{count(passes)}</span>}
      </>
    ),
  };
  return (
    <div className={placed.inner.length ? 'step holder' : 'step'} data-state={state} style={styleOf(placed)}>
      {live ? (
        <button
          type="button"
          aria-label={`${name}, ${state}`}
          aria-pressed={live.selected === name}
          disabled={passes === 0}
          onClick={() => live.onSelect(name, hook)}
          {...head}
        />
      ) : (
        <div {...head} />
      )}
      {placed.inner.map((lane) => (
        <div key={lane.x} className="lane" style={styleOf(lane)}>
          {lane.label && <small title={lane.label}>{lane.label}</small>}
          <Steps layout={lane.layout} live={live} hook={hook} />
        </div>
      ))}
    </div>
  );
}
