import { type Document, isMap, isNode, isSeq, parseDocument, type YAMLMap } from 'yaml';
import { isObject, type Json } from '../../../src/plan/json.ts';
import type { Plan } from '../../../src/plan/plan.ts';
import { nodesOf } from '../../../src/plan/walk.ts';
import { type Edit, setKey } from './yaml-edit.ts';

/** The conversation step kinds that take `Attempts`, from the language's own table at build time. */
declare const KINDS_WITH_ATTEMPTS: string[];

/** `tries` is absent where the file leaves it to the default. */
export type Retry = { mode: 'inherit' | 'never' } | { mode: 'automatic'; tries?: number };

export interface RetrySetting {
  /** Absent for the workflow's own. */
  step?: string;
  current: Retry;
  canInherit: boolean;
  change(retry: Retry): Edit;
}

const pipelineLists = ['steps', 'then', 'else', 'default', 'cases', 'branches'];
const conversationLists = ['Steps', 'Step', 'Cases', 'Default', 'Hooks'];

/** What the lists under `keys` hold, at any depth, each with the key of its list. */
function entriesOf(node: unknown, keys: string[]): { entry: unknown; under: string }[] {
  if (!isMap(node)) return [];
  return node.items.flatMap(({ key, value }) => {
    const under = String(key);
    const entries = keys.includes(under) ? (isSeq(value) ? value.items : [value]) : [];
    return entries.flatMap((entry) => [{ entry, under }, ...entriesOf(entry, keys)]);
  });
}

function pipelineSteps(root: unknown): YAMLMap[] {
  return entriesOf(root, pipelineLists).flatMap(({ entry }) => (isMap(entry) && entry.has('type') ? [entry] : []));
}

/**
 * A pipeline in which every step that can be retried is. Its plan tells which steps those are, so that the rule
 * stays the checker's alone.
 */
export function withEveryRetry(text: string): string {
  const file = parseDocument(text);
  for (const step of pipelineSteps(file.contents)) step.delete('retry');
  const whole = file.toJS();
  return JSON.stringify({ ...whole, settings: { ...whole.settings, retry: 'automatic' } });
}

/** For a pipeline, `plan` is that of `withEveryRetry`. */
export function retrySettings(text: string, plan: Plan): RetrySetting[] {
  const file = parseDocument(text);
  if (file.errors.length || !isMap(file.contents)) return [];
  return plan.format === 'pipeline' ? ofPipeline(text, file, file.contents, plan) : ofConversation(text, file.contents);
}

function ofPipeline(text: string, file: Document, root: YAMLMap, plan: Plan): RetrySetting[] {
  const eligible = new Set(nodesOf(plan.body).flatMap(({ step }) => (step?.attempts ? [step.name] : [])));
  const settingOf = (map: YAMLMap, absent: 'inherit' | 'never'): RetrySetting => ({
    current: readRetry(map.toJS(file).retry, absent),
    canInherit: absent === 'inherit',
    change(retry): Edit {
      const old = map.get('retry');
      const tries = retry.mode === 'automatic' ? retry.tries : undefined;
      if (tries && isMap(old) && old.get('mode') === 'automatic') return setKey(text, old, 'maxAttempts', `${tries}`);
      return setKey(text, map, 'retry', written(retry));
    },
  });
  const settings = root.get('settings');
  const created: RetrySetting = {
    current: { mode: 'never' },
    canInherit: false,
    change: (retry) => setKey(text, root, 'settings', `{ retry: ${written(retry)} }`),
  };
  const steps = pipelineSteps(root).flatMap((map) => {
    const step = String(map.get('name'));
    return eligible.has(step) ? [{ step, ...settingOf(map, 'inherit') }] : [];
  });
  return [isMap(settings) ? settingOf(settings, 'never') : created, ...steps];
}

function readRetry(policy: Json | undefined, absent: 'inherit' | 'never'): Retry {
  const { mode, maxAttempts } = isObject(policy) ? policy : { mode: policy, maxAttempts: undefined };
  if (mode === 'automatic') return { mode, tries: typeof maxAttempts === 'number' ? maxAttempts : undefined };
  return { mode: mode === 'never' ? mode : absent };
}

function written(retry: Retry): string {
  return retry.mode === 'automatic' && retry.tries ? `{ mode: automatic, maxAttempts: ${retry.tries} }` : retry.mode;
}

function ofConversation(text: string, root: YAMLMap): RetrySetting[] {
  const counts = new Map<string, number>();
  return entriesOf(root, conversationLists).flatMap(({ entry, under }): RetrySetting[] => {
    // A step with no keys may be written as its kind alone.
    const keys = isMap(entry) ? entry.items.map(({ key }) => String(key)) : [String(entry)];
    const kind = keys.find((key) => KINDS_WITH_ATTEMPTS.includes(key));
    if (!kind || under === 'Cases' || under === 'Hooks') return [];
    counts.set(kind, (counts.get(kind) ?? 0) + 1);
    const [name, tries = 1] = isMap(entry) ? [entry.get(kind), entry.get('Attempts')] : [];
    const change = (retry: Retry): Edit => {
      const value = `${(retry.mode === 'automatic' && retry.tries) || 1}`;
      if (isMap(entry)) return setKey(text, entry, 'Attempts', value);
      const [from = 0, to = 0] = (isNode(entry) && entry.range) || [];
      return { from, to, insert: `{ ${kind}: , Attempts: ${value} }` };
    };
    const current: Retry = Number(tries) > 1 ? { mode: 'automatic', tries: Number(tries) } : { mode: 'never' };
    return [{ step: String(name || `${kind}#${counts.get(kind)}`), current, canInherit: false, change }];
  });
}
