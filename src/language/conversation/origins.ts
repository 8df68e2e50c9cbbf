import type { Expression } from '../../plan/expression.ts';
import type { Json } from '../../plan/json.ts';
import { partsOf } from './expression.ts';

/** The origins of the URLs in an expression whose scheme, host and port the author wrote out. */
export function originsOf(expression: Expression): string[] {
  if (expression.op === 'Literal') return inValue(expression.value);
  if (expression.op === 'Text') return inPrefix(expression.parts);
  if (expression.op === 'Map' || expression.op === 'List') return partsOf(expression).flatMap(originsOf);
  if (!('operand' in expression)) return [];
  const operands = partsOf(expression.operand);
  if (expression.op === 'Concat') return inPrefix(operands);
  if (expression.op === 'If') return operands.slice(1).flatMap(originsOf);
  return expression.op === 'Coalesce' || expression.op === 'Merge' ? operands.flatMap(originsOf) : [];
}

function inValue(value: Json): string[] {
  if (typeof value !== 'string') return typeof value === 'object' && value ? Object.values(value).flatMap(inValue) : [];
  const [, start] = /^(https?:\/\/[^/?#\s]+)(?:[/?#]|$)/i.exec(value) ?? [];
  return start && URL.canParse(start) ? [new URL(start).origin] : [];
}

/** Data that follows `https://example.com` could lengthen the host, so the author's part must go past its end. */
function inPrefix([first]: Expression[]): string[] {
  const written = first?.op === 'Literal' && typeof first.value === 'string' ? first.value : '';
  return /^https?:\/\/[^/?#]+[/?#]/i.test(written) ? inValue(written) : [];
}
