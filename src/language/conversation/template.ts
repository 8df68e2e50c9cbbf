import { type Expression, literal } from '../../plan/expression.ts';
import type { Place } from '../diagnostics.ts';
import type { YamlNode } from '../yaml-node.ts';
import { compileField, isReadablePath } from './field.ts';
import type { ExpressionSite } from './site.ts';

/** Compiles text in which `{{ path }}` inserts a field. */
export function compileTemplate(node: YamlNode, site: ExpressionSite): Expression {
  const [opening = '', ...pieces] = (node.text ?? '').split('{{');
  if (!pieces.length) return literal(opening);
  const parts = [literal(opening)];
  let searched = 0;
  for (const piece of pieces) {
    const found = node.raw?.indexOf('{{', searched) ?? -1;
    const place: Place = { offset: node.offset + Math.max(found, 0) };
    searched = found < 0 ? Number.POSITIVE_INFINITY : found + 2;
    const end = piece.indexOf('}}');
    if (end < 0) {
      const fix = 'Close it with }}. For text that keeps its braces, write { Literal: "…" }.';
      site.diagnostics.error(place, 'bad_template', 'This {{ is never closed.', fix);
    } else parts.push(compileField(piece.slice(0, end), place, site).expression, literal(piece.slice(end + 2)));
  }
  return { op: 'Text', parts: parts.filter((part) => part.op !== 'Literal' || part.value !== '') };
}

/** Whether a text has a `{{ path }}` that would work here. */
export function looksLikeTemplate(text: string, site: ExpressionSite): boolean {
  return [...text.matchAll(/\{\{([^{}]{1,200})\}\}/g)].some(([, path = '']) => isReadablePath(path, site));
}
