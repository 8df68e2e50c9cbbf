import type { ReactNode } from 'react';
import type { Counter } from '../../../src/plan/limits.ts';
import type { Run, Usage } from '../../../src/plan/run.ts';
import { count, dollars, duration } from '../format.ts';

interface Gauge {
  label: string;
  key: keyof Usage;
  format(amount: number): string;
}

export const gauges: Record<Counter, Gauge> = {
  Calls: { label: 'Calls', key: 'calls', format: count },
  Rounds: { label: 'Rounds', key: 'rounds', format: count },
  Tokens: { label: 'Tokens', key: 'tokens', format: count },
  Cost: { label: 'Cost', key: 'cost', format: dollars },
  Duration: { label: 'Working time', key: 'workingMs', format: duration },
  MemoryProbes: { label: 'Memory reads', key: 'memoryProbes', format: count },
};

/** What the latest turn has spent, against its budget. */
export function Meters({ run: { usage, budget } }: { run: Run }): ReactNode {
  return (
    <dl className="card figures">
      {Object.entries(gauges).map(([counter, { label, key, format }]) => {
        const [spent, limit] = [usage[key], budget?.[counter as Counter]];
        if (counter === 'MemoryProbes' && !spent && limit === undefined) return null;
        return (
          <div key={counter}>
            <dt>{label}</dt>
            <dd>
              {spent === null ? '–' : format(spent)}
              {limit !== undefined && (
                <>
                  <small> of {format(limit)}</small>
                  <meter aria-label={label} value={spent ?? 0} max={limit} high={limit * 0.8} optimum={0} />
                </>
              )}
            </dd>
          </div>
        );
      })}
    </dl>
  );
}
