import { Fragment, type ReactNode } from 'react';
import { isObject, type Json } from '../../../src/plan/json.ts';
import type { Review } from '../../../src/plan/review.ts';
import { type Answer, type OpenWait, resultSchemaOf, type WaitKind } from '../../../src/plan/wait.ts';
import { path, post } from '../api.ts';
import { SchemaForm } from '../form/schema-form.tsx';
import { Confirm } from '../ui/confirm.tsx';
import { Failure } from '../ui/notice.tsx';
import { Card } from '../ui/page.tsx';
import { LongText, Value } from '../ui/value.tsx';
import { useAction } from '../use-action.ts';
import { ReviewForm } from './review-form.tsx';
import './waits.css';

const mostListed = 50;

const verbs: Record<WaitKind, string> = {
  Question: 'Answer',
  Approval: 'Approve',
  Clarification: 'Grant more',
  Interrupted: 'Use this result',
  Review: 'Approve',
};

export function WaitCard({ runId, wait, actions }: { runId: string; wait: OpenWait; actions?: ReactNode }): ReactNode {
  const { id, kind, step, question, schema, input } = wait;
  const send = (answer: Answer): Promise<unknown> => post(path`/runs/${runId}/waits/${id}`, answer);
  const answer = (value: Json): Promise<unknown> => send({ value });
  const { busy, error, perform } = useAction();
  const decline = (
    <Confirm label="Decline" title="Decline this?" verb="Decline" danger onConfirm={() => send({ decline: true })}>
      <p>The work that asked fails, unless its workflow says what to do instead.</p>
    </Confirm>
  );
  const press = (verb: string, value: Json): ReactNode => (
    <button type="button" className="primary" aria-disabled={busy} onClick={() => perform(() => answer(value))}>
      {verb}
    </button>
  );
  const form = (): ReactNode => {
    const verb = verbs[kind];
    switch (kind) {
      case 'Review':
        return <ReviewForm runId={runId} review={input as Review} verb={verb} onSubmit={answer} decline={decline} />;
      case 'Interrupted':
        return (
          <>
            <div>{press('Send it again', { Retry: true })}</div>
            <p className="muted">Or, if it did happen, give its result.</p>
            <SchemaForm
              schema={resultSchemaOf(schema)}
              label="Result"
              verb={verb}
              onSubmit={(Result) => answer({ Result })}
            >
              {decline}
            </SchemaForm>
          </>
        );
      case 'Approval':
        return (
          <div className="row">
            {press(verb, {})}
            {decline}
          </div>
        );
      default:
        return (
          <SchemaForm schema={schema} label="Answer" verb={verb} onSubmit={answer}>
            {decline}
          </SchemaForm>
        );
    }
  };
  return (
    <div className="wait">
      <Card title={step ? `${kind} at ${step}` : kind} actions={actions} padded>
        <div className="question">
          <LongText text={question} />
        </div>
        {kind !== 'Review' && kind !== 'Clarification' && <Subject input={input} />}
        {form()}
        <Failure error={error} />
      </Card>
    </div>
  );
}

/** What a question is about. Its reader may be no programmer, so a short object is shown field by field. */
function Subject({ input }: { input: Json }): ReactNode {
  const fields = isObject(input) ? Object.entries(input) : undefined;
  if (input === null || fields?.length === 0) return null;
  if (!fields || fields.length > mostListed) return <Value value={input} />;
  return (
    <dl className="subject">
      {fields.map(([name, value]) => (
        <Fragment key={name}>
          <dt>{name}</dt>
          <dd>{typeof value === 'object' ? <Value value={value} /> : <LongText text={String(value)} />}</dd>
        </Fragment>
      ))}
    </dl>
  );
}
