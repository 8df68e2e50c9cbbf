import type { ReactNode } from 'react';
import type { Exhaustion } from '../../../src/plan/event.ts';
import { own } from '../../../src/plan/json.ts';
import type { Run } from '../../../src/plan/run.ts';
import { count, counted, duration } from '../format.ts';
import { Notice } from '../ui/notice.tsx';
import { gauges } from './meters.tsx';
import type { Turn } from './story.ts';

const shownExhaustions = 5;

const consequences: Record<NonNullable<Exhaustion['policy']>, string> = {
  BestEffort: 'BestEffort kept what there was.',
  Return: 'Return gave its value instead.',
  Wait: 'A person was asked for more.',
};

export function whyItRanOut({ counter, limit, spent, policy, error }: Exhaustion): string {
  const format = own(gauges, counter)?.format ?? (/Duration|Timeout/.test(counter) ? duration : count);
  const sentences = [
    `${counter} ran out: ${format(spent)} of ${format(limit)} spent.`,
    error?.message,
    policy && consequences[policy],
  ];
  return sentences.filter(Boolean).join(' ');
}

/** Why the latest turn failed, and what ran out in it. */
export function Trouble({ run: { error, status }, turn }: { run: Run; turn: Turn | undefined }): ReactNode {
  const exhaustions = turn?.exhaustions ?? [];
  const hidden = exhaustions.length - shownExhaustions;
  return (
    <>
      {error && status !== 'cancelled' && (
        <Notice state="failed" title={error.step ? `Failed at ${error.step}` : 'The turn failed'}>
          {error.message} <code className="tag">{error.code}</code>
        </Notice>
      )}
      {exhaustions.length > 0 && (
        <Notice state="waiting" title="A limit was reached">
          {hidden > 0 && <p>{counted(hidden, 'earlier one')} can be found in the timeline.</p>}
          {exhaustions.slice(-shownExhaustions).map((event) => (
            <p key={event.seq}>
              {event.step && `At ${event.step}, `}
              {whyItRanOut(event)}
            </p>
          ))}
        </Notice>
      )}
    </>
  );
}
