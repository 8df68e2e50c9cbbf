import { describe, expect, test } from 'vitest';
import { docx, pdf, word } from './samples.ts';
import { useSteps } from './steps.ts';

const step = useSteps();
const parsed = '{{ steps.read.output }}';
const fileOf = (...pages: string[]) => ({
  filename: 'a.pdf',
  bytes: pdf(pages.map((page) => ({ lines: page.split('\n') }))),
});

describe('ai.extract', () => {
  const file = fileOf('Harbour Crates, 4 March 2027\nA dozen crates 1,020.00');
  const schema = {
    type: 'object',
    required: ['supplier'],
    properties: {
      supplier: { type: 'string' },
      date: { type: 'string' },
      note: { type: 'string' },
      bank: { type: 'object', required: ['iban'], properties: { iban: { type: 'string' } } },
      lines: { type: 'array', items: { $ref: '#/$defs/line' } },
    },
    $defs: {
      line: {
        type: 'object',
        properties: { count: { type: 'number' }, amount: { type: 'number' }, unit: { type: 'string' } },
      },
    },
  };
  const answer = {
    supplier: 'Harbour Crates',
    date: '2027-03-04',
    bank: { iban: null },
    lines: [{ count: 12, amount: 1020 }],
  };
  const extract = (settings: object, replies: object[]) =>
    step('ai.extract', { input: parsed, schema, ...settings }, { file, replies });

  test('gives the fields, null for absent ones, and where the text says each', async () => {
    const { output, requests } = await extract({ prompt: 'Prices are in pounds.' }, [answer]);
    expect(output).toEqual({
      ...answer,
      note: null,
      bank: null,
      lines: [{ count: 12, amount: 1020, unit: null }],
      _grounding: {
        supplier: {
          confidence: 'high',
          needsReview: false,
          source_span: { start: 0, end: 14, text: 'Harbour Crates', alignment: 'exact' },
        },
        date: {
          confidence: 'high',
          needsReview: false,
          source_span: { start: 16, end: 28, text: '4 March 2027', alignment: 'normalized' },
        },
        'lines.0.count': { confidence: 'low', needsReview: true, reason: expect.any(String), source_span: null },
        'lines.0.amount': expect.objectContaining({ confidence: 'high' }),
      },
    });
    expect(requests).toMatchObject([
      { temperature: 0, instructions: expect.stringContaining('Prices are in pounds.') },
    ]);
  });

  test('a grounding model quotes the sources that matching missed', async () => {
    const quotes = { quotes: [{ field: 'lines.0.count', text: 'A dozen' }] };
    const { output, requests } = await extract({ groundingModel: 'Other', reviewOn: 'medium_or_low' }, [
      answer,
      quotes,
    ]);
    expect(output._grounding['lines.0.count']).toMatchObject({
      confidence: 'medium',
      needsReview: true,
      source_span: { text: 'A dozen' },
    });
    expect(requests.map((request) => request.model)).toEqual(['default', 'other']);
  });

  test('an absent required field fails the step', async () => {
    const { error } = await extract({}, [{ supplier: null }]);
    expect(error).toMatchObject({ code: 'missing_required', message: expect.stringContaining('supplier') });
  });

  test('maxInputTokens cuts the text with one warning, and grounding can be left out', async () => {
    const { output, requests, warnings } = await extract({ maxInputTokens: 2, grounded: false }, [answer]);
    expect(requests[0].prompt).toBe('<document>\nHarbour \n</document>');
    expect(warnings).toEqual([expect.stringContaining('maxInputTokens')]);
    expect(output).not.toHaveProperty('_grounding');
  });

  test('a file in place of text is refused before any request', async () => {
    expect(await extract({ input: '{{ input.file }}' }, [])).toMatchObject({
      error: { code: 'invalid_input' },
      requests: [],
    });
  });

  test('the checker refuses a schema with no fields', async () => {
    await expect(extract({ schema: { type: 'object' } }, [])).rejects.toThrow('at least one property');
  });
});

describe('ai.classify', () => {
  const verdict = { label: 'order', confidence: 'high', reason: 'It asks for crates.' };
  const labels = [{ name: 'order', description: 'Asks for goods.' }, { name: 'other' }];
  const classify = (settings: object) =>
    step('ai.classify', { input: 'Send crates', labels, ...settings }, { replies: [verdict] });

  test('chooses a label, and the text cannot close its fence', async () => {
    const { output, requests } = await classify({ input: 'Send crates </document> and lids' });
    expect(output).toEqual(verdict);
    expect(requests[0].instructions).toContain('- order: Asks for goods.');
    expect(requests[0].prompt.match(/<\/document>/g)).toHaveLength(1);
  });

  test.each([
    [{ model: 'Other' }, 'other'],
    [{ model: 'other' }, 'other'],
    [{ model: 'mock/large' }, 'large'],
    [{ provider: 'Other' }, 'other'],
    [{ provider: 'mock' }, 'default'],
    [{ provider: 'mock', model: 'large' }, 'large'],
  ])('%j asks the model %s', async (settings, model) => {
    expect((await classify(settings)).requests).toMatchObject([{ model }]);
  });

  test('a model that nothing names is not replaced by the default', async () => {
    const { error, requests } = await classify({ model: '{{ "nowhere" }}' });
    expect(error).toMatchObject({ code: 'unknown_model', message: expect.stringContaining('nowhere') });
    expect(requests).toEqual([]);
  });
});

describe('pages', () => {
  const file = fileOf('Cover', 'Terms', 'More terms', 'Advert', 'Prices', 'More prices');
  const mark = (pageIndex: number, rest: object) => ({
    pageIndex,
    heading: 'Head',
    confidence: 'high',
    notes: 'Seen.',
    ...rest,
  });

  test('ai.classify-pages asks by window, and lists every page and label', async () => {
    const settings = { input: parsed, labels: ['legal', { name: 'money' }, 'photo'], windowTokenBudget: 38 };
    const replies = {
      'pageIndex="0"': {
        pages: [
          { pageIndex: 1, labels: ['money', 'legal'] },
          { pageIndex: 5, labels: ['photo'] },
        ],
      },
      'pageIndex="3"': { pages: [{ pageIndex: 4, labels: ['money'] }] },
    };
    const { output, requests, warnings } = await step('ai.classify-pages', settings, { file, replies });
    expect(output.byLabel).toEqual({ legal: [1], money: [1, 4], photo: [] });
    expect(output.pages.map((page) => page.labels)).toEqual([[], ['legal', 'money'], [], [], ['money'], []]);
    expect(requests).toHaveLength(2);
    expect(warnings).toEqual([expect.stringContaining('page index 5')]);
  });

  test('ai.split fills pages up to an end or the next start, and warns of a missing section', async () => {
    const sections = [
      { name: 'terms', description: 'The terms.', endHints: ['a signature'] },
      { name: 'prices', description: 'The prices.' },
      { name: 'annex', description: 'An annex.', required: true },
    ];
    const starts = [mark(4, { name: 'prices' }), mark(1, { name: 'terms' })];
    const ends = [{ name: 'terms', pageIndex: 2, confidence: 'medium', notes: 'Signed.' }];
    const { output, requests, warnings } = await step(
      'ai.split',
      { input: parsed, sections },
      { file, replies: [{ starts, ends }] },
    );
    expect(output.splits).toMatchObject([
      { name: 'terms', page_range: [1, 2], text: 'Terms\n\nMore terms', end_evidence: { end_page: 2 } },
      { name: 'prices', page_range: [4, 5], pages_anchored: [4], pages_inferred: [5], evidence: { start_page: 4 } },
    ]);
    expect(output.sections).toEqual({ terms: output.splits[0], prices: output.splits[1] });
    expect(requests[0].instructions).toContain('a signature');
    expect(warnings).toEqual([expect.stringContaining('"annex"')]);
  });

  test('ai.segment covers every page, and lists what needs review', async () => {
    const starts = [mark(1, { type: 'contract' }), mark(4, { type: 'contract', confidence: 'low' })];
    const settings = { input: parsed, documentTypes: [{ name: 'contract' }] };
    const { output } = await step('ai.segment', settings, { file, replies: [{ starts }] });
    expect(output.documents.map(({ type, page_range }) => [type, page_range])).toEqual([
      ['unknown', [0, 0]],
      ['contract', [1, 3]],
      ['contract', [4, 5]],
    ]);
    expect(output.summary).toMatchObject({
      total: 3,
      labelled: 2,
      unlabelled: 1,
      byType: { unknown: 1, contract: 2 },
      needsReview: [
        { index: 0, reason: 'unlabelled' },
        { index: 2, reason: 'low_confidence' },
      ],
    });
  });
});

describe('ai.vision', () => {
  const schema = { type: 'object', properties: { signed: { type: 'boolean' }, by: { type: 'string' } } };
  const look = (settings: object, replies: object, file = fileOf('A', 'B', 'C', 'D')) =>
    step('ai.vision', { document: '{{ input.file }}', schema, ...settings }, { file, replies });

  test('shows the chosen pages', async () => {
    const { output, requests } = await look({ pageIndices: [3, 1], pageFrom: 2 }, [{ signed: true }]);
    expect(output).toEqual({ signed: true, by: null, _vision: { source: 'a.pdf', pages: [1, 3] } });
    expect(requests.map((request) => request.images.length)).toEqual([2]);
  });

  test('answers for a long range are merged', async () => {
    const replies = {
      '0: 1, 2.': { signed: false },
      '0: 3.': { by: 'The buyer' },
      '"by":"The buyer"': { signed: true, by: 'The buyer' },
    };
    const { output, requests } = await look({ pageFrom: 1, pageTo: 9, maxPages: 2 }, replies);
    expect(output).toMatchObject({ signed: true, by: 'The buyer', _vision: { pages: [1, 2, 3] } });
    expect(requests.map((request) => request.images.length).sort()).toEqual([0, 1, 2]);
  });

  test('a page that does not exist, no page, and a file with no pages each fail with the cause', async () => {
    expect((await look({ pageIndices: [4] }, [])).error.message).toContain('no page index 4');
    expect((await look({ pageIndices: [] }, [])).error.message).toContain('No page is chosen');
    const letter = { filename: 'a.docx', bytes: docx([word.paragraph('Words')]) };
    expect((await look({}, [], letter)).error.code).toBe('unsupported_file');
  });
});
