import type { Page, Paging, WorkflowInfo } from '../client/stepwell.ts';
import type { Source } from '../language/index.ts';
import type { Json } from '../plan/json.ts';

/** The client's part for testing workflows. A request that it turns down throws a `Refusal`. */
export interface Evaluations {
  datasets: {
    /** Stores a dataset for `experiments.start`. One that nothing uses is kept for an hour. */
    upload(dataset: DatasetSource): Promise<DatasetInfo>;
    /** Makes it a pushed workflow's dataset. With `append`, examples of other names are kept. */
    push(workflow: string, dataset: DatasetSource, options?: { append?: boolean }): Promise<DatasetInfo>;
    get(workflow: string): Promise<DatasetInfo>;
    /** A workflow's dataset, as a ZIP. */
    download(workflow: string): Promise<Uint8Array>;
    /** A dataset of one example, as a ZIP, that repeats a finished run and expects its result. */
    fromRun(runId: string, name: string): Promise<Uint8Array>;
  };
  evaluators: {
    /** Checks a file, given by path or as text, and makes it a pushed workflow's evaluators. */
    push(workflow: string, file: string | Source): Promise<EvaluatorsInfo>;
    get(workflow: string): Promise<EvaluatorsInfo>;
  };
  experiments: {
    /** `workflow` is a pushed workflow's name, target or id, or what `push` or `stage` gave. */
    start(workflow: string | PinnedWorkflow, options?: ExperimentOptions): Promise<ExperimentHandle>;
    /** Makes no request. */
    get(id: string): ExperimentHandle;
    /** Newest first. */
    list(filter?: Paging & { workflow?: string }): Promise<Page<ExperimentSummary>>;
    compare(before: string, after: string, options?: CompareOptions): Promise<Comparison>;
    /** For a server: until the client closes, goes on with each `served` experiment that no process is driving. */
    serve(onError?: (error: unknown) => void): void;
  };
}

/** The path of a folder or ZIP, or a ZIP's bytes. */
export type DatasetSource = string | Uint8Array;

export type PinnedWorkflow = Pick<WorkflowInfo, 'name' | 'version' | 'callees'>;

export interface DatasetInfo {
  id: string;
  /** In the order in which they run. `problem` says why one is broken. */
  examples: { name: string; annotation?: string; problem?: string }[];
}

export interface EvaluatorsInfo {
  source: string;
  passThreshold: number;
  evaluators: { name: string; type: string; weight: number; description?: string }[];
}

export interface ExperimentOptions {
  /** Or what `datasets.upload` gave. The workflow's pushed dataset if absent. */
  dataset?: DatasetSource | { id: string };
  /** A path, or the file's text. The workflow's pushed evaluators if absent; null for none, which is a strict match. */
  evaluators?: string | Source | null;
  /** Only these examples. */
  examples?: string[];
  /** How many times each example runs. */
  repeat?: number;
  /** How many runs are under way at once; 10 if absent. */
  concurrency?: number;
  /** Overrides the `Default` alias for the workflow, but not for a judge. */
  model?: string[];
  allowHosts?: string[];
  /** Lets calls that are not idempotent through, and leaves a wait with no scripted answer to a person. */
  live?: boolean;
  /** Goes on with the same experiment, if the last one did not finish. */
  resume?: boolean;
  /** A server finishes it if this process does not. */
  served?: boolean;
}

export interface ResultOptions {
  signal?: AbortSignal;
  onProgress?(progress: ExperimentProgress): void;
}

export interface ExperimentHandle {
  readonly id: string;
  progress(): Promise<ExperimentProgress>;
  /** The experiment as it is now, with the examples that have been scored. */
  read(): Promise<Experiment>;
  /** The experiment, once it has ended or nothing is driving it. */
  result(options?: ResultOptions): Promise<Experiment>;
  /** Goes on with an interrupted experiment. No run that has started is started again. */
  resume(options?: Pick<ExperimentOptions, 'served' | 'concurrency'>): Promise<void>;
  cancel(): Promise<void>;
  /** Removes the experiment and its runs. */
  delete(): Promise<void>;
}

export const experimentStatuses = ['running', 'interrupted', 'completed', 'cancelled'] as const;

/** `cost` is null until a model with a price has replied. `ms` is working time. */
export interface Spending {
  tokens: number;
  cost: number | null;
  ms: number;
}

/** Its spending is that of the workflow's runs, without their evaluators. */
export interface ExperimentSummary extends Spending {
  id: string;
  workflow: { id: string; name: string; version: string };
  dataset: string;
  status: (typeof experimentStatuses)[number];
  /** What `Default` stood for; empty if the workflow asks no model. */
  model: string[];
  /** A `Scripted` provider gave at least one reply. */
  scripted: boolean;
  live: boolean;
  repeat: number;
  passThreshold: number;
  /** Counts of runs: each example, `repeat` times. */
  total: number;
  done: number;
  failed: number;
  /** The mean of the runs that are done, in which one with no score counts as 0. */
  score: number | null;
  /** It is complete, and every run passed. */
  passed: boolean;
  createdAt: string;
  endedAt: string | null;
}

export interface ExperimentProgress extends ExperimentSummary {
  /** The runs of a live experiment that wait for a person. */
  waiting: string[];
}

export interface Spread {
  min: number;
  max: number;
  /** The sample's standard deviation. */
  deviation: number;
}

export interface Experiment extends ExperimentSummary {
  /** The models that replied to the workflow. */
  models: string[];
  /** What its evaluators spent. */
  judging: Spending;
  /** Of the scores of whole passes over the dataset; null without `repeat`. */
  spread: Spread | null;
  examples: ExampleResult[];
}

/** Scores and spending are means over the example's trials. */
export interface ExampleResult extends Spending {
  name: string;
  /** That of the first trial that failed, or else of the first. */
  runId: string | null;
  /** Null if no trial could be scored. */
  score: number | null;
  /** Every trial passed. */
  passed: boolean;
  error: string | null;
  spread: Spread | null;
  /** By evaluator. */
  scores: Record<string, number | null>;
  trials: Trial[];
}

/** One run of one example. */
export interface Trial extends Spending {
  /** Which of the repeats, from 1. */
  pass: number;
  /** Null if the example is too broken to run. */
  runId: string | null;
  score: number | null;
  passed: boolean;
  /** Why it has no score, or how its run failed. */
  error: string | null;
  verdicts: Verdict[];
  models: string[];
  scripted: boolean;
  judging: Spending;
}

/** What an evaluator said, or one of the assertions `expectCalls` and `reviewRouting`. */
export interface Verdict {
  evaluator: string;
  /** Null if it does not apply, or on an error. */
  score: number | null;
  passed: boolean | null;
  label?: string;
  error?: string;
  /** A judge's rationale, or a line for each field that differs. */
  details: string[];
  differences?: Difference[];
  /** The run of a judge or a script. */
  runId?: string;
}

export interface Difference {
  /** Such as `rows[2].cost`; `$` for the whole output. */
  path: string;
  /** Each is absent if there is nothing at the path. A long value is cut, and given as text. */
  expected?: Json;
  actual?: Json;
  message: string;
}

export const comparisonSorts = ['abs-delta-desc', 'delta-asc', 'delta-desc', 'name'] as const;

export interface CompareOptions {
  /** A score that drops by more than this is a regression; 0.05 if absent. */
  regressionThreshold?: number;
  sort?: (typeof comparisonSorts)[number];
}

/** `delta` is null if either side has no value. */
export interface Change {
  before: number | null;
  after: number | null;
  delta: number | null;
}

export interface ExampleChange extends Record<'score' | keyof Spending, Change> {
  name: string;
  /** `regressed`: its score, or that of one of its evaluators, dropped by more than the threshold. */
  outcome: 'regressed' | 'improved' | 'unchanged' | 'added' | 'removed';
  evaluators: Record<string, Change>;
  runIds: { before: string | null; after: string | null };
}

export interface Comparison {
  before: ExperimentSummary;
  after: ExperimentSummary;
  regressionThreshold: number;
  regressions: number;
  improvements: number;
  /** Over the examples that both have: mean scores, and summed spending. */
  totals: Record<'score' | keyof Spending, Change> & { evaluators: Record<string, Change> };
  examples: ExampleChange[];
}
