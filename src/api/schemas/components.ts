import { runStatuses } from '../../plan/run.ts';
import { evaluationComponents } from './evaluations.ts';
import {
  anyJson,
  anyObject,
  count,
  flag,
  listOf,
  mapOf,
  named,
  number,
  oneOf,
  orNull,
  record,
  text,
  time,
} from './parts.ts';

const summary = {
  id: text,
  workflow: record({ id: text, name: text, version: text }),
  status: oneOf(...runStatuses),
  turn: count,
  partial: flag,
  error: orNull(named('RunError')),
  usage: named('Usage'),
  budget: orNull(mapOf(number)),
  scripted: flag,
  tags: listOf(text),
  createdAt: time,
  updatedAt: time,
};

const wait = {
  id: text,
  kind: oneOf('Question', 'Approval', 'Clarification', 'Interrupted', 'Review'),
  step: orNull(text),
  question: text,
  schema: { ...anyObject, description: 'The JSON Schema that the answer must match.' },
  input: anyJson,
};

const workflow = {
  id: text,
  name: text,
  target: text,
  version: text,
  format: oneOf('conversation', 'pipeline'),
  description: orNull(text),
  triggers: listOf(
    record(
      { kind: oneOf('New', 'Continue', 'Schedule'), name: text },
      { schema: anyObject, cron: text, timeZone: text, input: anyJson },
    ),
  ),
  access: oneOf('open', 'manual', 'disabled'),
  createdAt: time,
};

/** The shapes that responses share, by their names in the OpenAPI document. */
export const components: Record<string, object> = {
  Problem: record(
    { type: text, title: text, status: count, code: text, detail: text },
    { problems: listOf(record({ field: text, code: text, message: text })), diagnostics: listOf(named('Diagnostic')) },
  ),
  Diagnostic: record(
    { file: text, line: count, column: count, severity: oneOf('error', 'warning'), code: text, message: text },
    { source: text, fix: text },
  ),
  Workflow: record(workflow, { warnings: listOf(named('Diagnostic')), callees: mapOf(text) }),
  WorkflowDetails: record({
    ...workflow,
    source: text,
    plan: { ...anyObject, description: 'The compiled workflow.' },
    versions: listOf(record({ version: text, createdAt: time })),
  }),
  RunError: record({ code: text, message: text, step: orNull(text) }, { statusCode: count }),
  Usage: record({
    calls: count,
    rounds: count,
    tokens: count,
    cost: orNull(number),
    memoryProbes: count,
    workingMs: number,
  }),
  RunSummary: record(summary),
  Run: record({
    ...summary,
    input: anyJson,
    output: anyJson,
    waits: listOf(named('Wait')),
    steps: mapOf(record({ status: oneOf('running', 'completed', 'skipped', 'failed'), output: anyJson })),
    hooks: anyObject,
    files: listOf(named('File')),
  }),
  Event: {
    ...record({ seq: count, type: text, time, turn: count }, { step: text, address: text, within: text }),
    additionalProperties: true,
    description: 'Its other fields depend on its type.',
  },
  Wait: record(wait),
  ListedWait: record({ ...wait, runId: text, workflow: text, raisedAt: time }),
  File: record({ fileId: text, filename: text, mimeType: text, size: count }, { stepName: text }),
  ...evaluationComponents,
};
