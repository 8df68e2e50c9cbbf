import { sql } from 'kysely';
import type { RunEvent } from '../plan/event.ts';
import type { Json } from '../plan/json.ts';
import type { Page, Paging } from '../plan/page.ts';
import type { Run, RunStatus, RunSummary } from '../plan/run.ts';
import type { OpenWait } from '../plan/wait.ts';
import { workflowId } from '../plan/workflow-ref.ts';
import type { Db } from './database.ts';
import { writtenFiles } from './files.ts';
import { limitOf, newestFirst, pageOf, readCursor } from './paging.ts';
import { getRun } from './store.ts';
import type { RunRow } from './tables.ts';
import { hasParts, loadValue, loadValues } from './values.ts';
import { openWaitsOf } from './waits.ts';

const summaryColumns = [
  'id',
  'workflow',
  'version',
  'status',
  'turn',
  'partial',
  'error',
  'usage',
  'budget',
  'scripted',
  'tags',
  'created_at',
  'updated_at',
] as const;

function summaryOf(row: Pick<RunRow, (typeof summaryColumns)[number]>): RunSummary {
  return {
    id: row.id,
    workflow: { id: workflowId(row.workflow), name: row.workflow, version: row.version },
    status: row.status,
    turn: row.turn,
    partial: row.partial === 1,
    error: JSON.parse(row.error),
    usage: JSON.parse(row.usage),
    budget: JSON.parse(row.budget),
    scripted: row.scripted === 1,
    tags: JSON.parse(row.tags),
    createdAt: new Date(row.created_at).toISOString(),
    updatedAt: new Date(row.updated_at).toISOString(),
  };
}

const stepStatuses = {
  'step.started': 'running',
  'step.completed': 'completed',
  'step.skipped': 'skipped',
  'step.failed': 'failed',
} as const;

export async function viewRun(db: Db, row: RunRow): Promise<Run> {
  const { rows: latest } = await sql<{ body: string }>`
    select e.body from (
      select min(seq) as first_seq, max(seq) as last_seq from events
      where run_id = ${row.id} and name is not null group by name
    ) named cross join events e
    where e.run_id = ${row.id} and e.seq = named.last_seq and (e.turn = ${row.turn} or e.type = 'hook.completed')
    order by named.first_seq`.execute(db);
  const values = await loadValues<unknown>(db, row.id, [row.input, row.output, ...latest.map(({ body }) => body)]);
  const [input, output, ...events] = values as [Json, Json, ...RunEvent[]];
  const steps = events.flatMap((event) => {
    const status = stepStatuses[event.type as keyof typeof stepStatuses];
    return status ? [[event.step, { status, output: 'output' in event ? event.output : null }]] : [];
  });
  const hooks = events.flatMap((event) => (event.type === 'hook.completed' ? [[event.hook, event.output]] : []));
  const waits = await openWaitsOf(db, row.id);
  const files = await writtenFiles(db, row.id);
  // A run that was deleted meanwhile would pass for one that lacks some of these.
  await getRun(db, row.id);
  return {
    ...summaryOf(row),
    input,
    output,
    waits,
    steps: Object.fromEntries(steps),
    hooks: Object.fromEntries(hooks),
    files,
  };
}

/** The events after `after`, up to and including `upTo`. */
export async function readEvents(db: Db, runId: string, after: number, upTo: number): Promise<RunEvent[]> {
  const query = db.selectFrom('events').select(['seq', 'body']).where('run_id', '=', runId);
  const rows = await query.where('seq', '>', after).where('seq', '<=', upTo).orderBy('seq').execute();
  // A run's events are only ever removed with it.
  if (rows.length === 0) await getRun(db, runId);
  const bodies = rows.map((row) => row.body);
  const events = await loadValues<Omit<RunEvent, 'seq'>>(db, runId, bodies);
  return events.map((event, i) => ({ seq: rows[i]?.seq, ...event }) as RunEvent);
}

export async function listRuns(
  db: Db,
  filter: Paging & { workflow?: string; status?: RunStatus },
): Promise<Page<RunSummary>> {
  const runs = db.selectFrom('runs').select(summaryColumns);
  const { items, next } = await newestFirst(filter.status ? runs.where('status', '=', filter.status) : runs, filter);
  return { items: items.map(summaryOf), next };
}

type ListedWait = OpenWait & { runId: string; workflow: string; raisedAt: string };

export async function listWaits(db: Db, paging: Paging): Promise<Page<ListedWait>> {
  const limit = limitOf(paging);
  let query = db
    .selectFrom('waits')
    .select(['run_id', 'id', 'body', 'raised_at'])
    .select((eb) => eb.selectFrom('runs').select('workflow').whereRef('runs.id', '=', 'waits.run_id').as('workflow'))
    .where('state', '=', 'open');
  if (paging.cursor) {
    const [time, runId, id] = readCursor(paging.cursor);
    query = query.where(sql<boolean>`(raised_at, run_id, id) > (${time}, ${runId}, ${id})`);
  }
  const rows = await query
    .orderBy('raised_at')
    .orderBy('run_id')
    .orderBy('id')
    .limit(limit + 1)
    .execute();
  const items: ListedWait[] = [];
  for (const { run_id: runId, body, workflow, raised_at } of rows.slice(0, limit)) {
    const wait = hasParts(body) ? await loadValue<OpenWait>(db, runId, body) : (JSON.parse(body) as OpenWait);
    items.push(Object.assign(wait, { runId, workflow: workflow ?? '', raisedAt: new Date(raised_at).toISOString() }));
  }
  return pageOf(rows, items, limit, (row) => [row.raised_at, row.run_id, row.id]);
}
