import { randomBytes } from 'node:crypto';
import { emptyConversation } from '../plan/conversation.ts';
import { evaluate } from '../plan/evaluate.ts';
import { messageOf } from '../plan/failure.ts';
import { type Json, type JsonObject, own } from '../plan/json.ts';
import type { Settings } from '../plan/limits.ts';
import { settingsFor } from '../plan/models.ts';
import type { Plan } from '../plan/plan.ts';
import { Refusal } from '../plan/refusal.ts';
import { noUsage, type RunOptions } from '../plan/run.ts';
import type { Db } from './database.ts';
import { digestOf } from './digest.ts';
import { saveFile } from './files.ts';
import { privateMemory } from './memory.ts';
import { checkRequest, type Request } from './request.ts';
import { checkRunnable } from './runnable.ts';
import { findRun, type Store } from './store.ts';
import type { RunRow } from './tables.ts';
import { Packer } from './values.ts';
import { pinsOf, type Version } from './versions.ts';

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
  const callees = await checkRunnable(store.db, plan, run.callees ?? {}, settingsFor(settings, options.model));
  const terms = { plan, kind, maxSize: settings.ceilings.ValueSize, owner: run.filesOf } as const;
  const request = await checkRequest(store.db, run.request, terms);

  const packer = new Packer();
  const input = packer.pack(request.input);
  const conversation = JSON.stringify(emptyConversation);
  const now = Date.now();
  const row: RunRow = {
    ...freshTurn(request.trigger, input),
    id,
    workflow: plan.name,
    version: version.version,
    callees: JSON.stringify(pinsOf(callees)),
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

type TurnColumn =
  | 'status'
  | 'execution'
  | 'trigger'
  | 'input'
  | 'output'
  | 'partial'
  | 'error'
  | 'usage'
  | 'budget'
  | 'quick'
  | 'revision';

/** The columns that each turn sets anew. */
export function freshTurn(trigger: string, input: string): Pick<RunRow, TurnColumn> {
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
    quick: '{}',
    revision: 0,
  };
}

/** A `Memory` value that names nobody, such as a missing user id, must not become one memory that all such runs share. */
export function memoryOf(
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
