import type { RE2JS } from 're2js';
import type { textChunker } from '../../../../plan/builtins/transforms/text-chunker.ts';
import type { Json } from '../../../../plan/json.ts';
import { compilePattern } from '../../../../plan/pattern.ts';
import type { InputOf } from '../../../tool-context.ts';
import { PagedText } from './paged-text.ts';

export type ChunkerInput = InputOf<typeof textChunker>;

/** How far past the longest cut a match may run, so that a heading that starts just before it is seen. */
const lookahead = 200;

export function chunkText(input: ChunkerInput): { output: Json; warnings: string[] } {
  const { maxChars, overlap, maxChunks, minChunkChars } = input;
  const source = new PagedText(input.input);
  const { text } = source;
  const patterns = input.splitOn.map((pattern) => compilePattern(pattern, 'm'));
  const spans: [number, number][] = [];
  let end = 0;
  while (end < text.length && spans.length < maxChunks) {
    const start = wholeCharacter(text, Math.max(end - overlap, 0));
    const left = text.length - start;
    const window = text.slice(start, start + maxChars + lookahead);
    const cut = left <= maxChars ? left : cutOf(window, patterns, (maxChars + overlap) / 2, maxChars);
    const shortTail = left - cut + overlap < minChunkChars && left <= maxChars * 1.5;
    end = shortTail ? text.length : wholeCharacter(text, start + cut);
    spans.push([start, end]);
  }

  const header = text.slice(0, wholeCharacter(text, input.preserveHeader));
  const chunks = spans.map(([startOffset, endOffset], index) => ({
    text: header.slice(0, startOffset) + text.slice(startOffset, endOffset),
    index,
    total: spans.length,
    startOffset,
    endOffset,
    pages: source.pagesOf(startOffset, endOffset),
  }));
  const summary = {
    inputChars: text.length,
    totalChunks: chunks.length,
    avgChunkChars: Math.round(chunks.reduce((sum, chunk) => sum + chunk.text.length, 0) / (chunks.length || 1)),
    maxChunkChars: chunks.reduce((longest, chunk) => Math.max(longest, chunk.text.length), 0),
    truncated: end < text.length,
  };
  const dropped = `The last ${text.length - end} characters were dropped, since maxChunks is ${maxChunks}.`;
  return { output: { chunks, summary }, warnings: summary.truncated ? [dropped] : [] };
}

/** The last boundary between two offsets, of the first pattern that has one there. */
function cutOf(window: string, patterns: RE2JS[], earliest: number, latest: number): number {
  for (const pattern of patterns) {
    const matcher = pattern.matcher(window);
    let last = 0;
    for (
      let found = matcher.find(Math.floor(earliest) - 1);
      found && matcher.start() <= latest;
      found = matcher.find()
    ) {
      const match = window.slice(matcher.start(), matcher.end());
      // Spaces and punctuation close a chunk. Anything else, such as a heading, opens the next.
      const cut = /[^\s.,;:!?。！？]/.test(match) ? matcher.end() - match.trimStart().length : matcher.end();
      if (cut >= earliest && cut <= latest) last = cut;
    }
    if (last) return last;
  }
  return latest;
}

/** Moves an offset off the middle of a surrogate pair. */
function wholeCharacter(text: string, offset: number): number {
  return (text.codePointAt(offset - 1) ?? 0) > 0xffff ? offset - 1 : offset;
}
