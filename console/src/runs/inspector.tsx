import { type ReactNode, useState } from 'react';
import type { RunEvent } from '../../../src/plan/event.ts';
import type { Json } from '../../../src/plan/json.ts';
import type { Plan } from '../../../src/plan/plan.ts';
import { hasEnded, type Run } from '../../../src/plan/run.ts';
import { counted, duration } from '../format.ts';
import { Notice } from '../ui/notice.tsx';
import { Badge } from '../ui/status.tsx';
import { Labelled, ShowMore, Value } from '../ui/value.tsx';
import { Rerun } from './actions.tsx';
import { type Span, stateOf } from './story.ts';
import { whyItRanOut } from './trouble.tsx';

const firstEvents = 20;

/** One pass through a step: what it called, with what, and what it gave. */
export function Inspector({ span, run, plan }: { span: Span; run: Run; plan: Plan }): ReactNode {
  const { name, kind, within, parent, turn, events, error, output } = span;
  const [limit, setLimit] = useState(firstEvents);
  const canRerun = hasEnded(run.status) && parent && !within && turn.started.turn === run.turn;
  return (
    <section className="inspector padded stack" aria-label={`Details of ${name}`}>
      <div className="row">
        <h2>{name}</h2>
        <Badge state={stateOf(span)} />
        <span className="muted">{[kind, within && `in ${within}`].filter(Boolean).join(' ')}</span>
        <div className="aside">{canRerun && <Rerun label="Rerun from here" id={run.id} plan={plan} from={name} />}</div>
      </div>
      {error && <Notice state="failed">{error.message}</Notice>}
      {!parent && (
        <Labelled label="Input">
          <Value value={turn.started.input} />
        </Labelled>
      )}
      {events.length > 0 && (
        <ol className="events">
          {events.slice(0, limit).map((event) => {
            const [summary, value] = told(event);
            return (
              <li key={event.seq} className="labelled">
                <p className="prose">{summary}</p>
                {value !== undefined && <Value value={value} />}
              </li>
            );
          })}
        </ol>
      )}
      <ShowMore total={events.length} limit={limit} onChange={setLimit} />
      {output !== undefined && !error && (
        <Labelled label="Output">
          <Value value={output} />
        </Labelled>
      )}
    </section>
  );
}

/** A sentence about an event, and the value that it carries. */
function told(event: RunEvent): [string, Json?] {
  const took = 'ms' in event && ('reused' in event && event.reused ? 'reused from an earlier run' : duration(event.ms));
  switch (event.type) {
    case 'call.completed':
      return [`Called ${event.operation} (${took}) with:`, event.input];
    case 'call.failed':
      return [`Try ${event.attempt} of ${event.operation} failed (${took}). ${event.error.message}`, event.input];
    case 'model.replied':
      return [`${event.model} replied (${counted(event.tokens, 'token')}, ${took}).`];
    case 'model.failed':
      return [`Try ${event.attempt} of ${event.model ?? 'the model'} failed (${took}). ${event.error.message}`];
    case 'limit.exhausted':
      return [whyItRanOut(event)];
    case 'wait.raised':
      return [`Asked: ${event.wait.question}`];
    case 'wait.answered':
      return [event.outcome === 'timeout' ? 'Nobody answered in time.' : `The wait was ${event.outcome}.`, event.value];
    case 'wait.refused':
      return [`An answer was refused. ${event.reason}`];
    case 'guard.hit':
      return ['Reused the result kept under this key:', event.key];
    case 'turn.attempt_failed':
      return [`Attempt ${event.attempt} of the turn failed. ${event.error.message}`];
    case 'turn.attempt_lost':
      return [`Attempt ${event.attempt} of the turn was lost, after ${duration(event.stalledMs)} with no progress.`];
    case 'hook.completed':
      return [`The hook ${event.hook} gave:`, event.output];
    case 'hook.failed':
      return [`The hook ${event.hook} failed. ${event.error.message}`];
    case 'warning':
      return [`Warning: ${event.message}`];
    default:
      return [event.type];
  }
}
