import type { DeploymentLink } from '../../client/deployment-link.ts';
import type { RunEvent } from '../../plan/event.ts';
import { isObject, type Json, type JsonObject, own } from '../../plan/json.ts';
import type { Plan } from '../../plan/plan.ts';
import { Refusal } from '../../plan/refusal.ts';
import type { Run, RunOptions } from '../../plan/run.ts';
import type { OpenWait } from '../../plan/wait.ts';
import type { Db } from '../../store/database.ts';
import { findFile, referredFile } from '../../store/files.ts';
import { findOutcome } from '../../store/journal.ts';
import { viewRun } from '../../store/reading.ts';
import { getRun } from '../../store/store.ts';
import { loadValue } from '../../store/values.ts';
import { loadVersion, resolveCallees } from '../../store/versions.ts';
import { anything } from '../evaluators/exact-diff.ts';
import { isRejection } from '../evaluators/expected-error.ts';
import { familyEvents } from '../experiments/observed.ts';
import { namePattern, nameRule } from './example.ts';
import type { Meta } from './meta.ts';

/** The files of an example that repeats a run: its requests, its answers, and mocks for what it changed. */
export async function exampleFromRun(link: DeploymentLink, id: string, name: string): Promise<[string, Uint8Array][]> {
  if (!namePattern.test(name)) throw new Refusal('invalid_input', nameRule);
  return link.withStore(async ({ db }) => {
    const row = await getRun(db, id);
    const run = await viewRun(db, row);
    const { plan } = await loadVersion(db, row.version);
    const expected = expectedOf(run, plan);
    const callees = await resolveCallees(db, plan, JSON.parse(row.callees));
    const { rehearsal } = await loadValue<RunOptions>(db, id, row.options);
    const story = new Story(db, [plan, ...Array.from(callees.values(), (callee) => callee.plan)]);
    for await (const { runId, event } of familyEvents(db, id)) await story.add(runId, event, runId === id);

    const files = new Map<string, Uint8Array>();
    const [input = {}, ...turns] = (await withFiles(story.requests, { db, id, files })) as Json[];
    const mocks = { ...rehearsal?.mocks, ...Object.fromEntries(story.results) };
    const given = <T extends object>(value: T): T | undefined => (Object.keys(value).length ? value : undefined);
    const meta: Meta = {
      annotation: `Saved from ${id}.`,
      trigger: plan.triggers
        .filter(({ kind }) => kind === 'New')
        .slice(1)
        .find((one) => one.name === story.trigger)?.name,
      turns: given(turns),
      answers: given(Object.fromEntries(story.answers)),
      mocks: given(mocks),
      overrides: given(rehearsal?.patches ?? {}) && { steps: rehearsal?.patches },
      expectCalls: given(Object.fromEntries(story.calls)),
    };
    for (const [file, value] of Object.entries({ input, expected, meta })) {
      files.set(`${file}.json`, Buffer.from(`${JSON.stringify(value, null, 2)}\n`));
    }
    return Array.from(files, ([path, bytes]) => [`${name}/${path}`, bytes]);
  });
}

function expectedOf({ id, status, output, error, files }: Run, plan: Plan): Json {
  if (status === 'failed' && error && isRejection(error, plan.format)) {
    const { statusCode, code, message, step } = error;
    const told: JsonObject =
      code === 'workflow_rejected' ? { code: statusCode ?? code, messageContains: message } : { code };
    return { $error: { ...told, ...(step && { step }) } };
  }
  if (status !== 'completed') {
    throw new Refusal(
      'conflict',
      `Run ${id} is ${status}. Only a run that completed, or that its workflow rejected, can be an example.`,
    );
  }
  // A file's id follows from its bytes, which may hold the time at which it was written.
  const written = new Set(files.map(({ fileId }) => fileId));
  const loosened = (key: string, value: Json): Json | undefined =>
    key === '_grounding'
      ? undefined
      : (typeof value === 'string' && written.has(value)) || (isObject(value) && value.$file)
        ? anything
        : value;
  return JSON.parse(JSON.stringify(output, loosened)) as Json;
}

/** What a run's events say that its example needs. */
class Story {
  trigger: string | undefined;
  readonly requests: Json[] = [];
  readonly answers = new Map<string, Json>();
  readonly results = new Map<string, Json>();
  readonly calls = new Map<string, number>();
  readonly #waits = new Map<string, OpenWait>();

  constructor(
    private readonly db: Db,
    private readonly plans: Plan[],
  ) {}

  async add(runId: string, event: RunEvent, isOwn: boolean): Promise<void> {
    if (event.type === 'turn.started' && isOwn) {
      this.trigger ??= event.trigger;
      this.requests[event.turn - 1] = event.input;
    } else if (event.type === 'wait.raised') this.#waits.set(event.wait.id, event.wait);
    else if (event.type === 'wait.answered') {
      const wait = this.#waits.get(event.wait);
      const answer = event.outcome === 'declined' ? { $decline: true } : event.value;
      if (wait && wait.kind !== 'Interrupted' && answer !== undefined) this.answers.set(wait.step ?? '', answer);
    } else if (event.type === 'call.completed' && this.#changesTheWorld(event.operation)) {
      const outcome = await findOutcome(this.db, runId, event.call);
      if (outcome) this.results.set(event.operation, outcome.value ?? null);
      this.calls.set(event.operation, (this.calls.get(event.operation) ?? 0) + 1);
    }
  }

  #changesTheWorld(name: string): boolean {
    const operations = this.plans.map((plan) => own(plan.operations, name));
    return operations.some((operation) => operation?.kind === 'tool' && !operation.idempotent);
  }
}

/** Replaces each of the run's files in a value with a `$file`, and adds it to `files`. */
async function withFiles(value: Json, run: { db: Db; id: string; files: Map<string, Uint8Array> }): Promise<Json> {
  if (typeof value !== 'object' || value === null) return value;
  const name = referredFile(value);
  const file = name === undefined ? undefined : await findFile(run.db, run.id, name);
  if (file) {
    const filename = file.filename.replace(/[/\\:\p{Cc}]|^\./gu, '_') || 'file';
    const path = `input/${run.files.has(`input/${filename}`) ? `${run.files.size}/` : ''}${filename}`;
    run.files.set(path, file.bytes);
    return { $file: path };
  }
  const entries: [string, Json][] = [];
  for (const [key, part] of Object.entries(value)) entries.push([key, await withFiles(part, run)]);
  return Array.isArray(value) ? entries.map(([, part]) => part) : Object.fromEntries(entries);
}
