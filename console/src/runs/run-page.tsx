import { type ReactNode, useState } from 'react';
import type { Plan } from '../../../src/plan/plan.ts';
import { hasEnded, type Run } from '../../../src/plan/run.ts';
import { path } from '../api.ts';
import { counted, shortVersion } from '../format.ts';
import { Graph, type Live } from '../graph/graph.tsx';
import { links } from '../route.ts';
import { Card, Loaded, Page } from '../ui/page.tsx';
import { RunBadge, When } from '../ui/status.tsx';
import { Tabs } from '../ui/tabs.tsx';
import { useResource } from '../use-resource.ts';
import { WaitCard } from '../waits/wait-card.tsx';
import { useWorkflow } from '../workflows/use-workflow.ts';
import { Actions } from './actions.tsx';
import { Conversation, InputAndOutput } from './exchange.tsx';
import { Inspector } from './inspector.tsx';
import { Meters } from './meters.tsx';
import { type Span, type Story, stateOf } from './story.ts';
import { Timeline } from './timeline.tsx';
import { Trouble } from './trouble.tsx';
import { useStory } from './use-story.ts';
import './run.css';

const shownWaits = 3;

function pollMs({ status }: Run): number {
  return hasEnded(status) || status === 'waiting' ? 10_000 : 1000;
}

export default function RunPage({ id }: { id: string }): ReactNode {
  const resource = useResource<Run>(path`/runs/${id}`, pollMs);
  const story = useStory(id, resource.reload);
  return <Loaded resource={resource}>{(run) => <RunView run={run} story={story} />}</Loaded>;
}

function RunView({ run, story }: { run: Run; story: Story }): ReactNode {
  const { id, workflow, waits } = run;
  const details = useWorkflow(workflow.name, workflow.version);
  const about = (
    <span className="facts">
      <code>{id}</code>
      <a href={links.workflow(workflow.name, workflow.version)}>Version {shortVersion(workflow.version)}</a>
      {run.turn > 1 && <span>Turn {run.turn}</span>}
      <span>
        Started <When time={run.createdAt} />
      </span>
    </span>
  );
  const tags = new Set([run.partial && 'partial', run.scripted && 'scripted replies', ...run.tags]);
  return (
    <Page
      title={workflow.name}
      parent={{ label: 'Runs', link: links.runs() }}
      about={about}
      actions={<Actions run={run} plan={details.data?.plan} />}
      badges={
        <>
          <span role="status" aria-label="Status">
            <RunBadge status={run.status} />
          </span>
          {[...tags].map(
            (tag) =>
              tag && (
                <span key={tag} className="tag">
                  {tag}
                </span>
              ),
          )}
        </>
      }
    >
      <Meters run={run} />
      <Trouble run={run} turn={story.turns.get(run.turn)} />
      {waits.slice(0, shownWaits).map((wait) => (
        <WaitCard key={wait.id} runId={id} wait={wait} />
      ))}
      {waits.length > shownWaits && <a href={links.inbox}>{counted(waits.length - shownWaits, 'more wait')}</a>}
      <Loaded resource={details}>{({ plan }) => <Progress run={run} story={story} plan={plan} />}</Loaded>
    </Page>
  );
}

function Progress({ run, story, plan }: { run: Run; story: Story; plan: Plan }): ReactNode {
  const [tab, setTab] = useState('');
  const [selected, setSelected] = useState<Span>();
  const find = (step: string, hook?: string): { passes: number; span: Span } | undefined =>
    story.last?.step(step, hook && `hook ${hook}`);
  const live: Live = {
    selected: tab === 'Timeline' ? selected?.name : undefined,
    stateOf(step, hook): ReturnType<Live['stateOf']> {
      const found = find(step, hook);
      return found ? { state: stateOf(found.span), passes: found.passes } : { state: 'pending', passes: 0 };
    },
    onSelect(step, hook): void {
      setSelected(find(step, hook)?.span);
      setTab('Timeline');
    },
  };
  const panels = {
    ...(plan.format === 'conversation'
      ? { Conversation: <Conversation run={run} story={story} plan={plan} /> }
      : { 'Input and output': <InputAndOutput run={run} /> }),
    Timeline: (
      <>
        <Timeline story={story} selected={selected} onSelect={setSelected} />
        {selected && <Inspector key={selected.id} span={selected} run={run} plan={plan} />}
      </>
    ),
  };
  return (
    <div className="columns run">
      <Card title="Steps">
        <Graph plan={plan} live={live} />
      </Card>
      <Tabs panels={panels} current={tab} onChange={setTab} />
    </div>
  );
}
