import { builtins } from '../../plan/builtins/registry.ts';
import type { Expression } from '../../plan/expression.ts';
import { isObject, type Json, type JsonObject, own } from '../../plan/json.ts';
import type { Node } from '../../plan/node.ts';
import { conform } from '../../plan/schema.ts';

/** Fields that a type's output schema lists, and that its steps give only with some settings or files. */
const occasional: Record<string, string[]> = {
  'ai.parse': ['processingStrategy', 'model'],
  'ai.parse-v2': ['processingStrategy', 'model'],
  'transform.merge': ['merged'],
  'transform.xlsx-to-json': ['fileId', 'sheet', 'diagnostics'],
};

/** A request's `body` is enough to stand in for it. */
export function completed({ step }: Node, output: Json): Json {
  if (step?.type !== 'action.http' || !isObject(output) || !Object.hasOwn(output, 'body')) return output;
  return { status: 200, statusText: 'OK', headers: {}, responseCharset: 'utf-8', ...output };
}

/** Whether an override has all that its step's output is known to have, and so can replace the step. */
export function isWholeOutput(node: Node, output: Json): boolean {
  if (!isObject(output)) return true;
  const type = node.step?.type ?? '';
  const builtin = builtins.get(type);
  const schema = node.kind === 'model' ? node.schema : (builtin?.outputFor?.(settingsOf(node)) ?? builtin?.output);
  if (!isObject(schema) || !isObject(schema.properties)) return false;
  const optional = (key: string): boolean => key.startsWith('_') || (own(occasional, type)?.includes(key) ?? false);
  const keys = Object.keys(schema.properties).filter((key) => !optional(key));
  if (!keys.length || !keys.every((key) => Object.hasOwn(output, key))) return false;
  // An extraction gives null for what is absent, whatever its schema says.
  const given = Object.fromEntries(Object.entries(output).filter(([, value]) => value !== null));
  return conform({ ...schema, required: [] }, given).problems.length === 0;
}

/** A step's settings, with an empty template for each part that is known only in the run. */
function settingsOf(node: Node): JsonObject {
  const written = (expression: Expression): Json => {
    if (expression.op === 'Literal') return expression.value;
    if (expression.op === 'List') return expression.items.map(written);
    if (expression.op !== 'Map') return '{{ }}';
    return Object.fromEntries(expression.entries.map(([key, part]) => [key, written(part)]));
  };
  const input =
    node.kind === 'call' ? node.input : node.kind === 'value' && node.value.op === 'Apply' && node.value.input;
  const settings = input && written(input);
  return isObject(settings) ? settings : {};
}
