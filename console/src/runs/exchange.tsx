import { type ReactNode, useLayoutEffect, useRef } from 'react';
import type { Plan } from '../../../src/plan/plan.ts';
import { hasEnded, type Run } from '../../../src/plan/run.ts';
import { path, post } from '../api.ts';
import { TriggerForm } from '../form/trigger-form.tsx';
import { Icon } from '../ui/icon.tsx';
import { Labelled, LongText, Value } from '../ui/value.tsx';
import { Download } from './files.tsx';
import type { Story, Turn } from './story.ts';

const shownReplies = 3;
const nearEnd = 40;

export function InputAndOutput({ run }: { run: Run }): ReactNode {
  const hasOutput = run.status === 'completed' || run.output !== null;
  return (
    <div className="padded stack">
      <Labelled label="Input">
        <Value value={run.input} />
      </Labelled>
      <Labelled label="Output">
        {hasOutput ? <Value value={run.output} /> : <p className="muted">None{!hasEnded(run.status) && ' yet'}.</p>}
      </Labelled>
      <Results run={run} />
    </div>
  );
}

export function Conversation({ run, story, plan }: { run: Run; story: Story; plan: Plan }): ReactNode {
  const log = useRef<HTMLDivElement>(null);
  const pinned = useRef(true);
  useLayoutEffect(() => {
    if (pinned.current) log.current?.scrollTo(0, log.current.scrollHeight);
  });
  const send = (request: object): Promise<unknown> => {
    pinned.current = true;
    return post(path`/runs/${run.id}/turns`, request);
  };
  return (
    <>
      <div
        ref={log}
        className="conversation padded stack"
        role="log"
        aria-label="Conversation"
        aria-busy={run.status === 'running'}
        onScroll={({ currentTarget: { scrollHeight, scrollTop, clientHeight } }) => {
          pinned.current = scrollHeight - scrollTop - clientHeight < nearEnd;
        }}
      >
        {[...story.turns.values()].map((turn) => (
          <Exchange key={turn.span.id} turn={turn} isWaiting={run.status === 'waiting'} />
        ))}
        {!story.turns.has(run.turn) && (
          <div className="message request">
            <Value value={run.input} />
          </div>
        )}
        <Results run={run} />
      </div>
      {plan.triggers.some(({ kind }) => kind === 'Continue') && (
        <div className="composer padded stack">
          <TriggerForm triggers={plan.triggers} kind="Continue" disabled={!hasEnded(run.status)} onSubmit={send} />
        </div>
      )}
    </>
  );
}

function Exchange({ turn, isWaiting }: { turn: Turn; isWaiting: boolean }): ReactNode {
  const { started, ended, replies, lastReply } = turn;
  const streamed = replies.size || !lastReply ? [...replies.values()].slice(0, shownReplies) : [lastReply];
  const state = isWaiting ? 'waiting' : 'running';
  return (
    <>
      <div className="message request">
        <Value value={started.input} />
      </div>
      {ended ? (
        <div className="message reply" data-state={turn.span.state}>
          {ended.error ? <p className="ending">{ended.error.message}</p> : <Value value={ended.output} />}
        </div>
      ) : (
        <>
          {streamed.map(({ address, step, text }) => (
            <div key={address} className="message reply">
              <small className="muted">{step}</small>
              <LongText text={text} />
            </div>
          ))}
          <p className="row muted">
            <Icon name={state} />
            {isWaiting ? 'Waiting for an answer' : 'Working…'}
          </p>
        </>
      )}
    </>
  );
}

/** The files that a run wrote, and what its hooks gave. */
function Results({ run: { id, files, hooks } }: { run: Run }): ReactNode {
  return (
    <>
      {files.length > 0 && (
        <Labelled label="Files">
          <div className="row">
            {files.map(({ fileId, filename }) => (
              <Download key={fileId + filename} runId={id} file={fileId} label={filename} />
            ))}
          </div>
        </Labelled>
      )}
      {Object.entries(hooks).map(([name, output]) => (
        <Labelled key={name} label={`Hook ${name}`}>
          <Value value={output} />
        </Labelled>
      ))}
    </>
  );
}
