import type { Settings } from '../plan/limits.ts';
import { settingsFor } from '../plan/models.ts';
import type { Plan } from '../plan/plan.ts';
import { Refusal } from '../plan/refusal.ts';
import { hasEnded, type RunOptions } from '../plan/run.ts';
import { freshTurn, memoryOf } from './admission.ts';
import type { Db } from './database.ts';
import { saveFile } from './files.ts';
import { reuseId } from './journal.ts';
import { type CheckedRequest, checkRequest, type Request } from './request.ts';
import { checkRunnable } from './runnable.ts';
import { getRun, type Store, updateRun, writeRun } from './store.ts';
import type { RunRow } from './tables.ts';
import { loadValue, saveValue } from './values.ts';
import { loadVersion } from './versions.ts';

/** A request to a run that exists. */
export interface NextRequest {
  request: Request;
  options: RunOptions;
  execution?: string;
  /** The turn that this one must follow. If the run has gone past it, the run is left as it is. */
  after?: number;
}

async function checkNext(
  store: Store,
  settings: Settings,
  run: RunRow,
  next: NextRequest,
  kind: 'New' | 'Continue',
): Promise<{ plan: Plan; request: CheckedRequest; options: RunOptions }> {
  const { plan } = await loadVersion(store.db, run.version);
  const request = await checkRequest(store.db, next.request, {
    plan,
    kind,
    maxSize: settings.ceilings.ValueSize,
    owner: run.id,
  });
  const before = await loadValue<RunOptions>(store.db, run.id, run.options);
  const { model = before.model, allowHosts = before.allowHosts } = next.options;
  const options = { ...before, model, allowHosts };
  await checkRunnable(store.db, plan, JSON.parse(run.callees), settingsFor(settings, model));
  return { plan, request, options };
}

async function saveRequest(tx: Db, id: string, request: CheckedRequest, options: RunOptions): Promise<Partial<RunRow>> {
  for (const file of request.files) await saveFile(tx, id, file);
  return {
    ...freshTurn(request.trigger, await saveValue(tx, id, request.input)),
    options: await saveValue(tx, id, options),
  };
}

function refuseIfBusy({ id, status }: RunRow): void {
  if (!hasEnded(status)) throw new Refusal('run_busy', `Run ${id} is ${status}, and takes one turn at a time.`);
}

/** Queues a run's next turn. */
export async function admitTurn(store: Store, settings: Settings, id: string, next: NextRequest): Promise<RunRow> {
  const isPast = ({ turn }: RunRow): boolean => turn > (next.after ?? turn);
  const found = await getRun(store.db, id);
  if (isPast(found)) return found;
  refuseIfBusy(found);
  const { request, options } = await checkNext(store, settings, found, next, 'Continue');
  return writeRun(store, id, async (tx, run) => {
    if (isPast(run)) return run;
    refuseIfBusy(run);
    const carried = { turn: run.turn + 1, previous: run.output, conversation_before: run.conversation };
    await updateRun(tx, run, {
      ...(await saveRequest(tx, id, request, options)),
      ...carried,
      execution: next.execution ?? null,
    });
    await tx
      .deleteFrom('calls')
      .where('run_id', '=', id)
      .where('id', 'like', `${reuseId('')}%`)
      .execute();
    return run;
  });
}

function refuseIfStarted({ id, status }: RunRow): void {
  if (status !== 'created')
    throw new Refusal('conflict', `Run ${id} is ${status}: it has been started, and its input is frozen.`);
}

/** Replaces the request of a run that is still `created`. */
export async function replaceRequest(store: Store, settings: Settings, id: string, next: NextRequest): Promise<void> {
  const found = await getRun(store.db, id);
  refuseIfStarted(found);
  const trigger = next.request.trigger ?? (JSON.parse(found.trigger) as string);
  const { plan, request, options } = await checkNext(
    store,
    settings,
    found,
    { ...next, request: { ...next.request, trigger } },
    'New',
  );
  const memory = memoryOf(plan, { id, input: request.input, options }, settings);
  await writeRun(store, id, async (tx, run) => {
    refuseIfStarted(run);
    const saved = await saveRequest(tx, id, request, options);
    await updateRun(tx, run, { ...saved, status: 'created', first: saved.input, memory });
  });
}

export function queueCreated(store: Store, id: string): Promise<RunRow> {
  return writeRun(store, id, async (tx, run) => {
    refuseIfStarted(run);
    await updateRun(tx, run, { status: 'queued' });
    return run;
  });
}
