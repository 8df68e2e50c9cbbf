import { type ReactNode, useEffect, useRef, useState } from 'react';
import type { WorkflowInfo } from '../../../src/client/stepwell.ts';
import conversation from '../../../templates/conversation/workflow.yaml?raw';
import pipeline from '../../../templates/pipeline/workflow.yaml?raw';
import { post } from '../api.ts';
import { counted } from '../format.ts';
import { Graph } from '../graph/graph.tsx';
import { go, links } from '../route.ts';
import { Confirm } from '../ui/confirm.tsx';
import { Icon } from '../ui/icon.tsx';
import { Failure } from '../ui/notice.tsx';
import { Card, Empty, Loaded, Loading, Page } from '../ui/page.tsx';
import { Badge } from '../ui/status.tsx';
import { Tabs } from '../ui/tabs.tsx';
import { useAction } from '../use-action.ts';
import { useWorkflow } from '../workflows/use-workflow.ts';
import Code, { type CodeHandle } from './code.tsx';
import { RetryControls } from './retry-controls.tsx';
import { type Check, sourcesOf, useCheck } from './use-check.ts';
import './editor.css';

/** Their opening comments are about the command line. */
const templates = Object.entries({ conversation, pipeline }).map(([format, text]) => ({
  format,
  text: text.replace(/^(#.*\r?\n)+/, ''),
}));

export default function EditorPage({ name, version }: { name?: string; version?: string }): ReactNode {
  const workflow = useWorkflow(name, version);
  if (name === undefined) return <Editor draftKey="" original={templates[0]?.text ?? ''} />;
  const draftKey = `${name} ${version ?? ''}`;
  return (
    <Loaded resource={workflow}>
      {({ source }) => <Editor key={draftKey} name={name} draftKey={draftKey} original={source} />}
    </Loaded>
  );
}

function Editor({ name, draftKey, original }: { name?: string; draftKey: string; original: string }): ReactNode {
  const stored = `stepwell.draft ${draftKey}`;
  // The checker counts positions in this form, and the editor holds no other.
  const base = original.replace(/^\uFEFF/, '').replace(/\r\n?/g, '\n');
  const [draft, setDraft] = useState(sessionStorage.getItem(stored));
  const text = draft ?? base;
  const setText = (now: string): void => setDraft(now === base ? null : now);
  const [tab, setTab] = useState('Graph');
  const code = useRef<CodeHandle>(null);
  const check = useCheck(text);
  const { busy, error, perform } = useAction();
  const { plan, retried, diagnostics } = check;
  const hasErrors = check.text === text && diagnostics.some(({ severity }) => severity === 'error');

  useEffect(() => {
    if (draft === null) sessionStorage.removeItem(stored);
    else sessionStorage.setItem(stored, draft);
  }, [stored, draft]);

  const push = async (): Promise<void> => {
    const { workflows } = await post<{ workflows: [WorkflowInfo] }>('/sources/push', sourcesOf(text));
    sessionStorage.removeItem(stored);
    go(links.workflow(workflows[0].name));
  };
  const actions = (
    <>
      {name === undefined && (
        <select aria-label="Template" value="" onChange={(event) => setText(event.target.value)}>
          <option value="" disabled>
            Start from a template…
          </option>
          {templates.map((template) => (
            <option key={template.format} value={template.text}>
              {template.format}
            </option>
          ))}
        </select>
      )}
      {name !== undefined && draft !== null && (
        <Confirm
          label="Discard"
          title="Discard your changes?"
          verb="Discard changes"
          danger
          onConfirm={async () => setDraft(null)}
        >
          <p>The text goes back to the pushed version.</p>
        </Confirm>
      )}
      <button type="button" className="primary" disabled={hasErrors} aria-disabled={busy} onClick={() => perform(push)}>
        Push{plan && plan.name !== name && ` as ${plan.name}`}
      </button>
    </>
  );
  const unready = check.text === undefined ? <Loading /> : <Empty icon="alert" title="Fix the errors first" />;
  const panels = {
    Graph: plan ? <Graph plan={plan} /> : unready,
    Retries: retried ? (
      <RetryControls text={text} plan={retried} onEdit={(edit) => code.current?.apply(edit)} />
    ) : (
      unready
    ),
  };
  return (
    <Page
      title={name === undefined ? 'New workflow' : 'Edit'}
      parent={
        name === undefined ? { label: 'Workflows', link: links.workflows } : { label: name, link: links.workflow(name) }
      }
      badges={draft !== null && <span className="tag">not pushed</span>}
      about="A push makes a new version. Tab indents; Escape and then Tab leaves the text."
      actions={actions}
    >
      <Failure error={error ?? check.error} />
      <div className="columns editor">
        <div className="card">
          <Code ref={code} text={text} diagnostics={check.text === text ? diagnostics : undefined} onChange={setText} />
        </div>
        <div className="stack">
          <Problems check={check} onPick={(diagnostic) => code.current?.goTo(diagnostic)} />
          <Tabs panels={panels} current={tab} onChange={setTab} />
        </div>
      </div>
    </Page>
  );
}

function Problems({ check, onPick }: { check: Check; onPick: CodeHandle['goTo'] }): ReactNode {
  const { text, diagnostics } = check;
  const errors = diagnostics.filter(({ severity }) => severity === 'error').length;
  const warnings = diagnostics.length - errors;
  const summary = (
    <span className="row" role="status">
      {errors > 0 && <Badge state="failed">{counted(errors, 'error')}</Badge>}
      {warnings > 0 && <Badge state="waiting">{counted(warnings, 'warning')}</Badge>}
      {text !== undefined && !diagnostics.length && <Badge state="completed">No problems</Badge>}
    </span>
  );
  return (
    <Card title="Checker" actions={summary}>
      {diagnostics.length > 0 && (
        <div className="problems">
          {diagnostics.map((diagnostic) => {
            const { line, column, severity, message, fix } = diagnostic;
            return (
              <button
                key={`${line}:${column}:${message}`}
                type="button"
                data-state={severity === 'error' ? 'failed' : 'waiting'}
                onClick={() => onPick(diagnostic)}
              >
                <Icon name={severity === 'error' ? 'failed' : 'alert'} />
                <span className="prose">
                  {message} <span className="muted">{fix}</span>
                </span>
                <code className="muted aside">
                  {line}:{column}
                </code>
              </button>
            );
          })}
        </div>
      )}
    </Card>
  );
}
