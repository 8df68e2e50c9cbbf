import type { Deployment, Diagnostic, Source } from '../language/index.ts';
import type { ModelDelta, RunEvent } from '../plan/event.ts';
import type { FileInfo } from '../plan/file.ts';
import type { Json } from '../plan/json.ts';
import type { Page, Paging } from '../plan/page.ts';
import type { Plan, Trigger } from '../plan/plan.ts';
import { Refusal } from '../plan/refusal.ts';
import type { Rehearsal, Run, RunStatus, RunSummary } from '../plan/run.ts';
import type { OpenWait } from '../plan/wait.ts';

/** The client. A request that it turns down throws a `Refusal`. */
export interface Stepwell {
  workflows: {
    /** Checks files, given by path or as text, and makes each the latest version of its workflow. */
    push(...files: WorkflowFile[]): Promise<WorkflowInfo[]>;
    /** Checks a file and stores its version for `runs.start`, without making it the latest. */
    stage(file: WorkflowFile, ...callees: WorkflowFile[]): Promise<WorkflowInfo>;
    /** Checks files as `push` does, and stores nothing. */
    check(...files: WorkflowFile[]): Promise<Checked>;
    list(): Promise<WorkflowInfo[]>;
    /** `ref` is a name, `workflows.<name>` or an id. */
    get(ref: string, version?: string): Promise<WorkflowDetails>;
  };
  runs: {
    /** `workflow` is a pushed workflow's name, target or id, or what `push` or `stage` gave. */
    start(workflow: string | WorkflowInfo, options?: StartOptions): Promise<RunHandle>;
    /** Makes no request: a handle of a run that does not exist refuses when it is used. */
    get(id: string): RunHandle;
    /** Newest first. */
    list(filter?: RunFilter): Promise<Page<RunSummary>>;
  };
  waits: {
    /** Every open wait, oldest first. */
    list(paging?: Paging): Promise<Page<ListedWait>>;
  };
  files: {
    /** Keeps a file for a day, for requests that name it as `{ "$fileId": id }`. */
    upload(file: Upload): Promise<FileInfo>;
  };
  /** Reaches Temporal, and starts the embedded host if none is configured. Calls that need it do this themselves. */
  attach(): Promise<Attachment>;
  deployment(): Promise<DeploymentInfo>;
  /** Asks the database and Temporal whether they are there. */
  health(): Promise<Health>;
  /** Turns payloads from a Temporal history that refer to the store back into their values. */
  decode(payloads: WirePayload[]): Promise<WirePayload[]>;
  close(): Promise<void>;
}

/** A workflow's text, with the files that it names, such as templates, by the path written in it. */
export type WorkflowSource = Source & { assets?: Record<string, Uint8Array> };

/** A path, or the text itself. */
export type WorkflowFile = string | WorkflowSource;

export interface Checked {
  diagnostics: Diagnostic[];
  /** Empty if there is any error. */
  plans: Plan[];
}

export interface DeploymentInfo {
  temporal: { embedded: boolean; namespace: string; taskQueue: string; uiUrl: string | null };
  /** What workflows are checked against. Of secrets it holds only the names. */
  settings: Deployment;
}

export interface Health {
  database: boolean;
  temporal: boolean;
}

/** A Temporal payload as JSON: its data and its metadata's values are base64. */
export interface WirePayload {
  metadata?: Record<string, string>;
  data?: string;
}

export interface Attachment {
  embedded: boolean;
  uiUrl?: string;
  /** Aborts when the client closes, or its embedded host ends. */
  ended: AbortSignal;
  /** Whether any worker polls the task queue. */
  hasWorker(): Promise<boolean>;
}

export interface RunHandle {
  readonly id: string;
  /** The run as it is now. Needs neither Temporal nor a worker. */
  read(): Promise<Run>;
  /** The run, once its turn has ended or it is waiting. */
  result(options?: { signal?: AbortSignal }): Promise<Run>;
  events(options?: EventOptions): AsyncIterable<RunEvent | ModelDelta>;
  /** `wait` may be left out if only one is open. */
  answer(value: Json, wait?: string): Promise<void>;
  decline(wait?: string): Promise<void>;
  /** Opens the next turn. */
  send(request?: TurnRequest): Promise<void>;
  /** Replaces the input of a run that is still `created`. */
  update(request: TurnRequest): Promise<void>;
  /** Starts a run that is still `created`. */
  start(): Promise<void>;
  /** Does nothing to a run whose turn has ended. */
  cancel(): Promise<void>;
  rerun(options?: RerunOptions): Promise<RunHandle>;
  /** Removes the run from the store and from Temporal, stopping it if need be. */
  delete(): Promise<void>;
  /** Takes a file's id, or the path of a pipeline's upload. */
  file(id: string): Promise<FileInfo & { bytes: Buffer }>;
}

export interface EventOptions {
  /** Only events whose `seq` is greater. */
  after?: number;
  /** Goes on until the turn has ended or is waiting (`true`), or until `signal` aborts (`'forever'`). */
  follow?: boolean | 'forever';
  /** With `follow`: streamed text too. */
  deltas?: boolean;
  signal?: AbortSignal;
}

export interface Upload {
  filename: string;
  /** By the filename's extension if absent. */
  mimeType?: string;
  bytes: Uint8Array;
}

export interface TurnRequest {
  input?: Json;
  trigger?: string;
  /** Uploads, by the input field that they go in. */
  files?: Record<string, Upload | Upload[]>;
  /** Input fields given as text, as in a form; each is read as the type that the trigger declares for it. */
  fields?: Record<string, string>;
  /** Overrides the `Default` alias from this turn on. */
  model?: string[];
  allowHosts?: string[];
}

export interface StartOptions extends TurnRequest {
  /** The run's id. Starting an id again with the same request gives the same run. */
  id?: string;
  /** Starting a workflow again with the same key and request gives the same run. */
  idempotencyKey?: string;
  /** False leaves the run `created`. */
  start?: boolean;
  tags?: string[];
  /** The request came through the HTTP API or MCP, which a pipeline's `triggerMethods` may refuse. */
  viaApi?: boolean;
  rehearsal?: Rehearsal;
}

export interface RerunOptions {
  /** Reuses only the calls of the steps before this one. */
  from?: string;
  /** Runs the latest pushed version, not the first run's. */
  latest?: boolean;
  model?: string[];
  allowHosts?: string[];
}

export interface WorkflowInfo {
  id: string;
  name: string;
  target: string;
  version: string;
  format: Plan['format'];
  description: string | null;
  triggers: Trigger[];
  access: Plan['access'];
  createdAt: string;
  /** From `push` and `stage`: the checker's warnings. */
  warnings?: Diagnostic[];
  /** From `stage`: the versions of the workflows that it calls from its own folder, by name. */
  callees?: Record<string, string>;
}

export interface WorkflowDetails extends WorkflowInfo {
  source: string;
  plan: Plan;
  /** The pushed versions, newest first. */
  versions: { version: string; createdAt: string }[];
}

export type { Page, Paging };

export interface RunFilter extends Paging {
  workflow?: string;
  status?: RunStatus;
}

export interface ListedWait extends OpenWait {
  runId: string;
  workflow: string;
  raisedAt: string;
}

/** The checker found errors in a workflow file. */
export class InvalidWorkflow extends Refusal {
  constructor(readonly diagnostics: Diagnostic[]) {
    const errors = diagnostics.filter((diagnostic) => diagnostic.severity === 'error');
    super('invalid_workflow', errors.map((d) => `${d.file}:${d.line}:${d.column}: ${d.message}`).join('\n'));
  }
}
