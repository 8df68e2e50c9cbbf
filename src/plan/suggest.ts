import { listFields } from './field-path.ts';

const longestWord = 64;
const mostCandidates = 300;

/** The candidate that `word` is most likely a slip for. */
export function closest(word: string, candidates: Iterable<string>): string | undefined {
  if (word.length > longestWord) return undefined;
  const typed = simplify(word);
  let best: string | undefined;
  let least = Math.min(3, Math.floor(typed.length / 3)) + 1;
  for (const candidate of [...candidates].slice(0, mostCandidates)) {
    const meant = simplify(candidate);
    if (candidate === word || Math.abs(meant.length - typed.length) >= least) continue;
    const edits = distance(typed, meant, least);
    if (edits < least) [best, least] = [candidate, edits];
  }
  return best;
}

/** A fix: `Did you mean X?`, else `<lead> A, B, C.`; undefined if there are no candidates. */
export function suggest(word: string, candidates: Iterable<string>, lead = 'Use one of'): string | undefined {
  const all = [...candidates];
  const meant = closest(word, all);
  if (meant !== undefined) return `Did you mean ${meant}?`;
  return all.length ? `${lead} ${listFields(all)}.` : undefined;
}

function simplify(word: string): string {
  return word.toLowerCase().replace(/[-_ ]/g, '');
}

/** Insertions, deletions, replacements and swaps of neighbours. Stops counting at `enough`. */
function distance(a: string, b: string, enough: number): number {
  const rows = [Array.from({ length: b.length + 1 }, (_, j) => j)];
  const cell = (i: number, j: number): number => rows[i]?.[j] ?? Number.POSITIVE_INFINITY;
  for (let i = 1; i <= a.length; i++) {
    const row = [i];
    rows.push(row);
    for (let j = 1; j <= b.length; j++) {
      const replaced = cell(i - 1, j - 1) + (a[i - 1] === b[j - 1] ? 0 : 1);
      const swapped = a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1] ? cell(i - 2, j - 2) + 1 : replaced;
      row.push(Math.min(replaced, swapped, cell(i - 1, j) + 1, cell(i, j - 1) + 1));
    }
    if (Math.min(...row) >= enough) return enough;
  }
  return cell(a.length, b.length);
}
