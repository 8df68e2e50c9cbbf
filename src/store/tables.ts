import type { RunStatus } from '../plan/run.ts';

/**
 * The store's rows. Times are milliseconds since 1970. Whatever a user wrote is kept as JSON text, which escapes the
 * NUL that Postgres refuses. A *packed* column is JSON text whose large parts are in `blobs`.
 */
export interface Tables {
  workflows: { id: string; name: string; version: string };
  versions: {
    version: string;
    name: string;
    plan: string;
    source: string;
    created_at: number;
    pushed_at: number | null;
  };
  runs: RunRow;
  events: {
    run_id: string;
    seq: number;
    key: string;
    turn: number;
    type: string;
    /** JSON: the name of one of the run's own steps on its step events, and of the hook on `hook.completed`. */
    name: string | null;
    /** Packed. */
    body: string;
  };
  calls: {
    run_id: string;
    id: string;
    turn: number;
    address: string;
    step: string;
    fingerprint: string;
    /** How many times the call has been taken up. */
    claims: number;
    /** Rises while a worker goes on with the call outside any activity; 0 if none does. */
    beats: number;
    ok: number;
    /** Packed. Null while the call is only claimed. */
    outcome: string | null;
  };
  waits: {
    run_id: string;
    id: string;
    /** That of the event which raised it. */
    seq: number;
    /** `claimed`: answered in the store, and not yet heard by the interpreter. */
    state: 'open' | 'claimed' | 'closed';
    /** Packed. */
    body: string;
    /** The journal entry that the answer completes. */
    call_id: string | null;
    /** Packed. */
    resolution: string | null;
    claimant: string | null;
    raised_at: number;
    claimed_at: number | null;
  };
  blobs: { run_id: string; hash: string; text: string };
  messages: { run_id: string; id: string; parent: string | null; body: string };
  files: {
    /** A run's id, or another owner: the uploads, or a cache entry. */
    run_id: string;
    id: string;
    /** JSON: the `$file` path of an upload. */
    path: string | null;
    info: string;
    /** Whether it counts among the files that the run's steps wrote. */
    listed: number;
    bytes: Buffer;
    created_at: number;
  };
  /** `after` is the `seq` of the event that the delta follows. */
  deltas: { run_id: string; seq: number; after: number; body: string; created_at: number };
  hooks: { run_id: string; id: string; ended: number; started_at: number };
  cache: { key: string; value: string; expires_at: number };
  memories: { owner: string; key: string; entry: string; length: number; written_at: number };
  memory_terms: { owner: string; term: string; key: string; count: number };
  /** A dataset is a tree of files that never changes, named by the hash of its content. */
  datasets: { id: string; used_at: number };
  dataset_files: { dataset: string; path: string; hash: string };
  dataset_contents: { hash: string; used_at: number; bytes: Buffer };
  /** What has been pushed to test a workflow with. `evaluators` is JSON: the text of the file. */
  suites: { workflow: string; dataset: string | null; evaluators: string | null };
  experiments: ExperimentRow;
  trials: TrialRow;
}

export interface ExperimentRow {
  id: string;
  workflow: string;
  dataset: string;
  /** JSON: all that was fixed at its start. */
  setup: string;
  /** The same for experiments that would do the same work. */
  fingerprint: string;
  state: 'open' | 'completed' | 'cancelled';
  /** Whether a server is to finish it. */
  served: number;
  /** When a process last said that it is driving it; 0 once that has stopped. */
  driven_at: number;
  created_at: number;
  ended_at: number | null;
}

/** One run of one example. The columns from `score` on are null until it has been scored. */
export interface TrialRow {
  experiment: string;
  position: number;
  example: string;
  /** Which of the repeats, from 1. */
  pass: number;
  run_id: string;
  score: number | null;
  passed: number | null;
  tokens: number | null;
  cost: number | null;
  ms: number | null;
  scripted: number | null;
  /** JSON. */
  result: string | null;
}

export interface RunRow {
  id: string;
  workflow: string;
  version: string;
  /** JSON: each callee's name to its version. */
  callees: string;
  status: RunStatus;
  turn: number;
  /** The first Temporal run id of the latest turn, once that has opened. */
  execution: string | null;
  /** JSON. */
  trigger: string;
  /** Packed: the latest turn's input and output, the first turn's input, and the output of the turn before. */
  input: string;
  output: string;
  first: string;
  previous: string;
  partial: number;
  error: string;
  usage: string;
  budget: string;
  scripted: number;
  tags: string;
  /** Packed. */
  options: string;
  /** JSON: the conversation as the latest turn found it, and as the last turn to end left it. */
  conversation_before: string;
  conversation: string;
  memory: string;
  lineage: string;
  parent: string | null;
  /** A hash of the request that started it, which tells a repeated start from a clash of ids. */
  request: string;
  ephemeral: number;
  /** JSON: the `quick` of the latest turn's opening. */
  quick: string;
  /** The last event's `seq`. */
  seq: number;
  /** The latest batch applied. */
  revision: number;
  /** Rises with every change that a live reader wants to hear of. */
  stamp: number;
  created_at: number;
  updated_at: number;
}
