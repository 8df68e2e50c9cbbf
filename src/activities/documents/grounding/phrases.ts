import { append, type Match, nearest, type Span } from './match.ts';

interface Word extends Span {
  folded: string;
  /** Its place among the words, and in their joined letters. */
  index: number;
  offset: number;
}

/** Scripts with no spaces give a word for each letter. */
const unspaced = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}`;
const wordPattern = new RegExp(String.raw`[${unspaced}]|(?:(?![${unspaced}])[\p{L}\p{M}]){1,64}|\p{N}{1,64}`, 'gu');

const keyLengths = [32, 16, 8, 4, 2, 1];
/** These bound the work for one phrase, however often the text repeats itself. */
const candidates = { whole: 2000, anchors: 3, perAnchor: 8 };
const similarEnough = 0.8;

/** Finds phrases in a text whatever their case, accents, spacing and punctuation, and then with small misspellings. */
export class Phrases {
  private readonly words: Word[];
  private readonly letters: string;
  private readonly byEnd = new Map<number, Word>();
  private readonly byKey = new Map<string, Word[]>();
  private readonly byWord = new Map<string, Word[]>();
  private readonly symbols = new Map<string, Match | undefined>();

  /** Only the `wanted` phrases can be found. */
  constructor(
    private readonly text: string,
    wanted: string[],
  ) {
    this.words = wordsOf(text);
    this.letters = lettersOf(this.words);
    for (const phrase of wanted) this.byKey.set(keyOf(lettersOf(wordsOf(phrase))), []);
    const lengths = new Set([...this.byKey.keys()].map((key) => key.length));
    for (const word of this.words) {
      this.byEnd.set(word.offset + word.folded.length, word);
      append(this.byWord, word.folded, word);
      for (const length of lengths) this.byKey.get(this.letters.slice(word.offset, word.offset + length))?.push(word);
    }
  }

  find(phrase: string, near: number): Match | undefined {
    const words = wordsOf(phrase);
    const letters = lettersOf(words);
    if (!letters) return this.findSymbols(phrase);
    const [lead, trail] = [words[0]?.start ?? 0, phrase.length - (words.at(-1)?.end ?? 0)];
    const numbers = numeralsOf(phrase);
    let best: Match | undefined;
    let left = candidates.perAnchor;
    for (const first of nearest(this.byKey.get(keyOf(letters)) ?? [], near, candidates.whole)) {
      const last = this.byEnd.get(first.offset + letters.length);
      if (!last || !this.letters.startsWith(letters, first.offset) || this.cutsNumber(first.start, last.end)) continue;
      const span = { start: Math.max(first.start - lead, 0), end: last.end + trail };
      const written = this.text.slice(span.start, span.end);
      if (written === phrase) return { ...span, alignment: 'exact' };
      if (plain(written) === plain(phrase)) return { ...span, alignment: 'normalized' };
      if (numeralsOf(this.text.slice(first.start, last.end)) === numbers) {
        best ??= {
          start: first.start,
          end: last.end,
          alignment: 'fuzzy',
          doubt: 'The text has other punctuation or accents.',
        };
      }
      if (--left === 0) break;
    }
    return best;
  }

  /** A passage that shares a word and most letters with the phrase. A wrong digit is never a small difference. */
  findSimilar(phrase: string, near: number): Match | undefined {
    const words = wordsOf(phrase);
    const pairs = pairsOf(lettersOf(words));
    const numbers = numeralsOf(phrase);
    const anchors = words
      .map(({ folded, index }) => ({ index, places: this.byWord.get(folded) ?? [] }))
      .filter(({ places }) => places.length)
      .sort((a, b) => a.places.length - b.places.length)
      .slice(0, candidates.anchors);
    let best: Match | undefined;
    let highest = similarEnough;
    for (const { index, places } of anchors) {
      for (const place of nearest(places, near, candidates.perAnchor)) {
        const from = Math.max(place.index - index, 0);
        for (const count of [words.length, words.length + 1, words.length - 1]) {
          const window = this.words.slice(from, from + count);
          const [start = 0, end = 0] = [window[0]?.start, window.at(-1)?.end];
          const score = similarity(pairs, pairsOf(lettersOf(window)));
          if (score <= highest || numeralsOf(this.text.slice(start, end)) !== numbers || this.cutsNumber(start, end))
            continue;
          highest = score;
          best = { start, end, alignment: 'fuzzy', doubt: 'The text spells it differently.' };
        }
      }
    }
    return best;
  }

  private findSymbols(phrase: string): Match | undefined {
    if (!this.symbols.has(phrase)) {
      const start = phrase ? this.text.indexOf(phrase) : -1;
      this.symbols.set(phrase, start < 0 ? undefined : { start, end: start + phrase.length, alignment: 'exact' });
    }
    return this.symbols.get(phrase);
  }

  /** Whether the span takes only a part of a number, as `250 kg` does of `1,250 kg`. */
  private cutsNumber(start: number, end: number): boolean {
    const around = (from: number): string => this.text.slice(Math.max(from, 0), from + 3);
    return /^\d[.,]\d$/.test(around(start - 2)) || /^\d\.\d$/.test(around(end - 1));
  }
}

function wordsOf(text: string): Word[] {
  const words: Word[] = [];
  let offset = 0;
  for (const { 0: written, index: start } of text.matchAll(wordPattern)) {
    const lower = written.toLowerCase();
    const folded = /^\w+$/.test(lower) ? lower : lower.normalize('NFKD').replace(/\p{M}/gu, '');
    if (folded) words.push({ start, end: start + written.length, folded, index: words.length, offset });
    offset += folded.length;
  }
  return words;
}

function lettersOf(words: Word[]): string {
  return words.map((word) => word.folded).join('');
}

function keyOf(letters: string): string {
  return letters.slice(
    0,
    keyLengths.find((length) => length <= letters.length),
  );
}

/** Without what layout adds: case, spaces, and the marks of Markdown emphasis and escapes. */
function plain(text: string): string {
  return text
    .normalize('NFKC')
    .toLowerCase()
    .replace(/[\s*\\]/g, '');
}

/** The digits, with a mark where a separator stands between two of them. */
function numeralsOf(text: string): string {
  return (text.match(/\d(?:[.,](?=\d))?/g) ?? []).join('').replaceAll(',', '.');
}

function pairsOf(letters: string): Set<string> {
  const pairs = new Set<string>();
  for (let at = 1; at < letters.length; at++) pairs.add(letters.slice(at - 1, at + 1));
  return pairs;
}

function similarity(a: Set<string>, b: Set<string>): number {
  let shared = 0;
  for (const pair of a) if (b.has(pair)) shared++;
  return (2 * shared) / (a.size + b.size || 1);
}
