import { randomBytes } from 'node:crypto';
import { emptyConversation } from '../plan/conversation.ts';
import { evaluate } from '../plan/evaluate.ts';
import { messageOf } from '../plan/failure.ts';
import { type Json, type JsonObject, own } from '../plan/json.ts';
import type { Settings } from '../plan/limits.ts';
import { noModelMessage, noPriceMessage, resolveModels, settingsFor } from '../plan/models.ts';
import type { Plan } from '../plan/plan.ts';
import { Refusal } from '../plan/refusal.ts';
import { hasEnded, noUsage, type RunOptions } from '../plan/run.ts';
import type { Db } from './database.ts';
import { digestOf } from './digest.ts';
import { saveFile } from './files.ts';
import { reuseId } from './journal.ts';
import { privateMemory } from './memory.ts';
import { type CheckedRequest, checkRequest, type Request } from './request.ts';
import { findRun, getRun, type Store, updateRun, writeRun } from './store.ts';
import type { RunRow } from './tables.ts';
import { loadValue, Packer, saveValue } from './values.ts';
import { loadVersion, resolveCallees, type Version } from './versions.ts';

export interface NewRun {
  id?: string;
  version: Version;
  /** Callees' versions by name, where they are not to be the latest. */
  callees?: Record<string, string>;
  request: Request;
  /** `New` if absent. */
  kind?: 'Continue' | 'Schedule';
  /** Another run whose files the request may name. */
  filesOf?: string;
  options: RunOptions;
  tags?: string[];
  row?: Partial<RunRow>;
  /** More work for the transaction that creates the run. */
  also?(tx: Db, id: string): Promise<void>;
}

export function newRunId(): string {
  return `run_${Date.now().toString(36)}${randomBytes(6).toString('hex')}`;
}

export async function admitRun(store: Store, settings: Settings, run: NewRun): Promise<RunRow> {
  return (await checkRun(store, settings, run))();
}

/**
 * Every run starts here, whoever starts it. Refuses a bad request, and else gives the function that creates the run.
 * That gives the run which is already there, if the same request made it.
 */
export async function checkRun(store: Store, settings: Settings, run: NewRun): Promise<() => Promise<RunRow>> {
  const { id = newRunId(), version, options, kind = 'New' } = run;
  const { plan } = version;
  if (plan.access === 'disabled') throw new Refusal('workflow_disabled', `The workflow ${plan.name} is disabled.`);
  const terms = { plan, kind, maxSize: settings.ceilings.ValueSize, owner: run.filesOf } as const;
  const request = await checkRequest(store.db, run.request, terms);
  const callees = [...(await resolveCallees(store.db, plan, run.callees ?? {})).values()];
  checkModels(plan, callees, settingsFor(settings, options.model));

  const packer = new Packer();
  const input = packer.pack(request.input);
  const conversation = JSON.stringify(emptyConversation);
  const now = Date.now();
  const row: RunRow = {
    ...freshTurn(request.trigger, input),
    id,
    workflow: plan.name,
    version: version.version,
    callees: JSON.stringify(Object.fromEntries(callees.map((callee) => [callee.plan.name, callee.version]))),
    turn: 1,
    first: input,
    previous: 'null',
    scripted: 0,
    tags: JSON.stringify(run.tags ?? []),
    options: packer.pack(options),
    conversation_before: conversation,
    conversation,
    memory: run.row?.memory ?? memoryOf(plan, { id, input: request.input, options }, settings),
    lineage: randomBytes(12).toString('hex'),
    parent: null,
    request: digestOf([plan.name, request.trigger, input, request.files.map((file) => file.info.fileId)]),
    ephemeral: Number(plan.ephemeral),
    seq: 0,
    stamp: 0,
    created_at: now,
    updated_at: now,
    ...run.row,
  };
  return () =>
    store.write(async (tx) => {
      const insert = tx.insertInto('runs').values(row);
      const inserted = await insert
        .onConflict((clash) => clash.doNothing())
        .returning('id')
        .executeTakeFirst();
      if (!inserted) {
        const earlier = await findRun(tx, id);
        if (earlier?.request === row.request) return earlier;
        throw new Refusal('conflict', `The run ${id} exists already, and was started with another request.`);
      }
      await run.also?.(tx, id);
      await packer.save(tx, id);
      for (const file of request.files) await saveFile(tx, id, file);
      return row;
    });
}

function freshTurn(trigger: string, input: string) {
  return {
    status: 'queued',
    execution: null,
    trigger: JSON.stringify(trigger),
    input,
    output: 'null',
    partial: 0,
    error: 'null',
    usage: JSON.stringify(noUsage),
    budget: 'null',
    revision: 0,
  } satisfies Partial<RunRow>;
}

export function checkModels(plan: Plan, callees: Version[], settings: Settings): void {
  for (const choice of [plan, ...callees.map((callee) => callee.plan)].flatMap(({ models }) => models)) {
    const models = resolveModels(choice, settings);
    if (!models.length) throw new Refusal('no_model', noModelMessage(choice));
    const unpriced =
      plan.limit?.budget.Cost === undefined ? undefined : models.find((model) => !own(settings.prices, model));
    if (unpriced) throw new Refusal('no_model', noPriceMessage(unpriced));
  }
}

/** A `Memory` value that names nobody, such as a missing user id, must not become one memory that all such runs share. */
function memoryOf(
  plan: Plan,
  { id, input, options }: { id: string; input: Json; options: RunOptions },
  settings: Settings,
): string {
  if (!plan.memory || options.rehearsal) return privateMemory(id);
  const variables: JsonObject = {
    Trigger: input,
    Feed: input,
    Run: { Id: id, Turn: 1, Opening: input, Previous: null },
  };
  try {
    const owner = evaluate(plan.memory, {
      variable: (name) => own(variables, name),
      step: () => undefined,
      maxNodes: settings.ceilings.ExpressionSize,
      warn: () => {},
    });
    return owner === null || owner === '' ? privateMemory(id) : `shared/${digestOf(owner)}`;
  } catch (error) {
    throw new Refusal('invalid_input', `The workflow's Memory cannot be read from this request: ${messageOf(error)}`);
  }
}

export interface NextRequest {
  request: Request;
  options: RunOptions;
  execution?: string;
  /** The turn that this one must follow. If the run has gone past it, the run is left as it is. */
  after?: number;
}

async function checkNext(store: Store, settings: Settings, run: RunRow, next: NextRequest, kind: 'New' | 'Continue') {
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
  const callees = await resolveCallees(store.db, plan, JSON.parse(run.callees));
  checkModels(plan, [...callees.values()], settingsFor(settings, model));
  return { plan, request, options };
}

async function saveRequest(tx: Db, id: string, request: CheckedRequest, options: RunOptions) {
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
