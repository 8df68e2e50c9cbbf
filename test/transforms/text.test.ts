import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { chunkText } from '../../src/activities/builtins/transforms/text/chunks.ts';
import { useSteps } from './steps.ts';

const { step, mistakes } = useSteps();
const parsed = (...texts) => ({
  text: texts.join('\n\n'),
  pages: texts.map((text, pageIndex) => ({ pageIndex, text })),
});

describe('text-chunker', () => {
  const chunk = (settings) => step('transform.text-chunker', { maxChars: 100, ...settings });
  const texts = ({ output }) => output.chunks.map(({ text }) => text);
  const [a, b] = ['a'.repeat(70), 'b'.repeat(70)];

  it('cuts between paragraphs, repeats the header and names the pages', async () => {
    const { output } = await chunk({ input: parsed(`HEAD ${a}`, b, 'end'), preserveHeader: 5 });
    expect(output).toEqual({
      chunks: [
        { text: `HEAD ${a}\n\n`, index: 0, total: 2, startOffset: 0, endOffset: 77, pages: [0] },
        { text: `HEAD ${b}\n\nend`, index: 1, total: 2, startOffset: 77, endOffset: 152, pages: [1, 2] },
      ],
      summary: { inputChars: 152, totalChunks: 2, avgChunkChars: 79, maxChunkChars: 80, truncated: false },
    });
  });

  it('tries the patterns in order, and starts a chunk with a heading', async () => {
    const input = `${a}\n## Two\n${b}`;
    expect(texts(await chunk({ input, splitOn: ['^# ', '^## ', '\\n'] }))).toEqual([`${a}\n`, `## Two\n${b}`]);
  });

  it('joins a short tail to the chunk before', async () => {
    const chunks = texts(await chunk({ input: 'x'.repeat(210), minChunkChars: 20 }));
    expect(chunks.map(({ length }) => length)).toEqual([100, 110]);
  });

  it('says when it drops text', async () => {
    const { output, warnings } = await chunk({ input: 'x'.repeat(250), maxChunks: 2 });
    expect(output.summary).toMatchObject({ totalChunks: 2, truncated: true });
    expect(warnings).toEqual([expect.stringContaining('last 50 characters')]);
  });

  it('refuses an overlap of half a chunk, written out or rendered', async () => {
    expect(await mistakes('transform.text-chunker', { input: 'x', maxChars: 100, overlap: 50 })).toContain(
      'under half',
    );
    expect((await chunk({ input: 'x', overlap: '{{ 25 | times: 2 }}' })).error.message).toContain('under half');
  });

  it('covers any text with whole characters, within the size and with the overlap', () => {
    const text = fc.string({
      unit: fc.constantFrom('word', ' ', '\n', '. ', '😀', '😀😀😀😀'),
      maxLength: 400,
      size: 'max',
    });
    const property = fc.property(text, fc.nat(49), (input, overlap) => {
      const settings = {
        maxChars: 100,
        splitOn: ['\\n\\n', '\\. '],
        maxChunks: 999,
        preserveHeader: 0,
        minChunkChars: 0,
      };
      let covered = 0;
      for (const chunk of chunkText({ input, overlap, ...settings }).output.chunks) {
        expect(chunk.text.isWellFormed() && chunk.text.length <= 100).toBe(true);
        expect(chunk.text).toBe(input.slice(chunk.startOffset, chunk.endOffset));
        if (covered) expect([overlap, overlap + 1]).toContain(covered - chunk.startOffset);
        covered = chunk.endOffset;
      }
      expect(covered).toBe(input.length);
    });
    fc.assert(property, { seed: 4, numRuns: 100 });
  });
});

describe('regex-extract', () => {
  const extract = (input, fields, settings) => step('transform.regex-extract', { input, fields, ...settings });

  it('gives values, their evidence, and what did not match', async () => {
    const fields = {
      order: { pattern: 'order:\\s+(\\w+ \\d+)', normalize: ['strip-spaces', 'upper'], contextChars: 3 },
      currency: { pattern: '(USD)', default: 'EUR' },
      late: { pattern: '(footer)' },
    };
    const { output } = await extract(parsed('Cover', 'An Order:\u00a0kx 41. A footer'), fields, {
      flags: 'i',
      searchWindow: 25,
    });
    expect(output).toEqual({
      order: 'KX41',
      currency: 'EUR',
      late: null,
      _evidence: {
        order: { pageIndex: 1, matchOffset: 10, raw: 'Order:\u00a0kx 41', contextBefore: 'An ', contextAfter: '. A' },
      },
      _unmatched: ['currency', 'late'],
    });
  });

  it('collects, excludes and selects', async () => {
    const pattern = '(\\d+)';
    const fields = {
      least: { pattern, max: 'all', select: 'min' },
      most: { pattern, max: 'all', select: 'max', exclude: ['500'] },
      second: { pattern, max: 2, select: 'last' },
      every: { pattern, max: 3, select: 'all' },
    };
    const { output } = await extract('20 100 9 500', fields);
    expect(output).toMatchObject({ least: '9', most: '100', second: '100', every: ['20', '100', '9'] });
  });

  it('writes dates and numbers one way, and warns of those in doubt', async () => {
    const all = { max: 'all', select: 'all' };
    const { output, warnings } = await extract(
      '<3.2.2027> <March 1st, 27> <31/02/2027> <2027-12-05> [1.234,50] [€ 1,234.50] [(12)] [1.234] on 9 of 11 in 2026',
      {
        dates: { pattern: '<(.+?)>', format: 'iso-date', ...all },
        parts: { pattern: 'on (\\d+) of (\\d+) in (\\d+)', format: 'iso-date' },
        sums: { pattern: '\\[(.+?)\\]', format: 'iso-number', ...all },
      },
    );
    expect(output).toMatchObject({
      dates: ['2027-02-03', '2027-03-01', '2027-12-05'],
      parts: '2026-11-09',
      sums: [1234.5, 1234.5, -12, 1234],
    });
    expect(warnings).toEqual([
      expect.stringContaining('31/02/2027'),
      expect.stringContaining('"1.234" was read as 1234'),
    ]);
  });

  it('finishes a pattern that would backtrack for ever', async () => {
    const { output } = await extract(`${'a'.repeat(20_000)}!`, { run: { pattern: '^(a+)+$' } });
    expect(output._unmatched).toEqual(['run']);
  });

  it.each([
    [{ pattern: '(a)(?=b)' }, 'lookahead'],
    [{ pattern: '(?<!b)(a)' }, 'lookbehind'],
    [{ pattern: '(a)\\1' }, 'backreference'],
    [{ pattern: '(a' }, 'is not valid'],
    [{ pattern: 'a' }, 'capture group'],
    [{ pattern: '(a)', flags: 'x' }, 'flag "x"'],
    [{ pattern: '(a)', select: 'all' }, 'needs max'],
  ])('refuses %j at load', async (field, message) => {
    expect(await mistakes('transform.regex-extract', { input: 'x', fields: { field } })).toContain(message);
  });
});
