import type { Segment } from './expression.ts';

const shownFields = 20;

/** A path as an author writes it: `Search.Hits[0]["unit price"]`. */
export function formatPath(root: string, path: readonly Segment[]): string {
  return path.reduce<string>((text, segment) => {
    if (typeof segment === 'object') return `${text}[*]`;
    const plain = typeof segment === 'string' && /^[\p{L}\p{M}\p{N}_$-]+$/u.test(segment);
    return plain ? `${text}.${segment}` : `${text}[${JSON.stringify(segment)}]`;
  }, root);
}

/** The keys that a JSON pointer names. */
export function keysOf(pointer: string): string[] {
  return pointer
    .split('/')
    .slice(1)
    .map((key) => key.replaceAll('~1', '/').replaceAll('~0', '~'));
}

export function listFields(fields: readonly string[]): string {
  const shown = fields.slice(0, shownFields).map((field) => field.slice(0, 60));
  return shown.join(', ') + (fields.length > shownFields ? ` and ${fields.length - shownFields} more` : '');
}
