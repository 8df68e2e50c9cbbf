/** The candidate that `word` is most likely a slip for: the same but for case, separators and a few letters. */
export function closest(word: string, candidates: string[]): string | undefined {
  const plain = (text: string): string => text.toLowerCase().replace(/[-_ ]/g, '');
  const [best] = candidates
    .map((candidate) => ({ candidate, share: sharedLetters(plain(word), plain(candidate)) }))
    .sort((a, b) => b.share - a.share);
  return best && best.share >= 0.7 ? best.candidate : undefined;
}

/** The share of both words' letters that stand at nearly the same place in the other. */
function sharedLetters(a: string, b: string): number {
  const shared = (from: string, to: string): number =>
    [...from].filter((letter, i) => to.slice(Math.max(i - 1, 0), i + 2).includes(letter)).length;
  return (shared(a, b) + shared(b, a)) / (a.length + b.length);
}
