import type { ReactNode } from 'react';
import { Card } from '../ui/page.tsx';
import type { Measure } from './measures.ts';
import './experiments.css';

export function greatest({ most }: Measure, values: (number | null)[]): number {
  return most ?? values.reduce<number>((top, value) => Math.max(top, value ?? 0), 0);
}

function share(value: number | null, top: number): string {
  return `${top ? (100 * (value ?? 0)) / top : 0}%`;
}

interface BarProps {
  measure: Measure;
  value: number | null;
  top: number;
  /** Drawn in grey, as the one that another is compared with. */
  earlier?: boolean;
}

/** A value beside a bar. The bars of one column share `top`, and so make a chart. */
export function Bar({ measure, value, top, earlier }: BarProps): ReactNode {
  return (
    <div className="bar" data-earlier={earlier}>
      <span className="numeric">{measure.format(value)}</span>
      <span>{value !== null && <span style={{ width: share(value, top) }} />}</span>
    </div>
  );
}

export interface Point {
  label: string;
  link: string;
  value: number | null;
}

/** One column for each experiment, oldest first, from zero. */
export function Trend({ measure, points }: { measure: Measure; points: Point[] }): ReactNode {
  const top = greatest(
    measure,
    points.map(({ value }) => value),
  );
  const latest = (
    <span className="muted">
      latest <strong>{measure.format(points.at(-1)?.value ?? null)}</strong>
    </span>
  );
  return (
    <Card title={measure.label} actions={latest}>
      <div className="trend">
        <div className="axis" aria-hidden="true">
          <small>{measure.format(top)}</small>
          <small>0</small>
        </div>
        <div className="plot">
          {points.map(({ label, link, value }) => (
            <a key={link} href={link} tabIndex={-1} title={`${label}: ${measure.format(value)}`}>
              {value !== null && <span style={{ height: share(value, top) }} />}
            </a>
          ))}
        </div>
      </div>
    </Card>
  );
}
