import { describe, expect, test } from 'vitest';
import { apply } from '../../src/plan/apply.ts';
import { reviewProblems, routingProblems } from '../../src/plan/review.ts';

const data = { total: 12, 'a/b': 'x', note: null, lines: [{ price: 5 }, { price: 7 }] };
const select = (settings, runInput = {}) => apply('review.select', { with: { data, ...settings }, runInput });
const reasons = (settings) =>
  Object.fromEntries(
    select(settings).fields.map(({ pointer, reason, needsReview }) => [pointer, needsReview ? `!${reason}` : reason]),
  );

describe('selection', () => {
  test('gives each leaf the first reason that applies', () => {
    expect(
      reasons({
        selection: {
          mode: 'explicit',
          include: ['/lines/*/price'],
          exclude: ['/total', '/a~1b'],
          fields: { '/lines/0': { review: 'never' } },
        },
        fieldMetadata: { '/total': { review: 'always' }, '/lines/0/price': { review: 'always' } },
      }),
    ).toEqual({
      '/total': '!always',
      '/a~1b': 'excluded',
      '/note': 'unmatched',
      '/lines/0/price': 'never',
      '/lines/1/price': '!explicit',
    });
  });

  test('compares confidence with the threshold of the most specific pattern', () => {
    const fields = { '/lines/*/price': { threshold: 0.9 }, '/lines/1/price': { threshold: 0.5 } };
    const fieldMetadata = {
      '/total': { confidence: 0.8 },
      '/a~1b': { confidence: 'high' },
      '/lines/*/price': { confidence: 0.85 },
    };
    const selection = { mode: 'confidence', threshold: 0.8, fields };
    expect(reasons({ selection, fieldMetadata })).toEqual({
      '/total': 'threshold_met',
      '/a~1b': '!missing_confidence',
      '/note': '!missing_confidence',
      '/lines/0/price': '!low_confidence',
      '/lines/1/price': 'threshold_met',
    });
    expect(reasons({ selection: { ...selection, missingConfidence: 'skip' } })['/total']).toBe(
      'missing_confidence_skip',
    );
  });

  test("moves an extraction's grounding into confidences", () => {
    const _grounding = { 'rows.0': { confidence: 'medium' }, 'rows.1': { confidence: 'low' } };
    const review = select({
      data: { rows: [1, 2], _grounding },
      metadataFrom: 'ai.extract',
      selection: { mode: 'confidence', threshold: 'medium' },
      fieldMetadata: { '/rows/1': { label: 'Second' } },
    });
    expect(review.data).toEqual({ rows: [1, 2] });
    expect(review.fields).toEqual([
      { pointer: '/rows/0', value: 1, needsReview: false, reason: 'threshold_met', confidence: 'medium' },
      { pointer: '/rows/1', value: 2, needsReview: true, reason: 'low_confidence', confidence: 'low', label: 'Second' },
    ]);
  });

  test("lists the run's files and the attachments", () => {
    const runInput = { scans: [{ $file: 'input/a.pdf' }], name: 'x' };
    const files = (settings) => select({ selection: { mode: 'all' }, files: settings }, runInput).files;
    expect(files({ attachments: ['file_1', null] })).toEqual([{ $file: 'input/a.pdf' }, { fileId: 'file_1' }]);
    expect(files({ includeRunInputs: false, attachments: [{ fileId: 'file_2' }] })).toEqual([{ fileId: 'file_2' }]);
  });

  test.each([
    [{ include: ['/totl'] }, 'In selection.include, /totl matches no field of the data.'],
    [{ include: ['/lines/*/price'], exclude: ['/lines/1'] }, 'both includes and excludes /lines/1/price'],
    [{ fields: { '/lines/*/price': {}, '/lines/0/*': {} } }, 'fit /lines/0/price equally well'],
  ])('refuses %j', (selection, message) => {
    expect(() => select({ selection: { mode: 'all', ...selection } })).toThrow(message);
  });

  test('marks the items of a list that can be empty by their metadata', () => {
    const settings = { selection: { mode: 'explicit' }, fieldMetadata: { '/lines/*/price': { review: 'always' } } };
    expect(reasons({ ...settings, data: { lines: [] } })).toEqual({});
    expect(reasons({ ...settings, data: { lines: [{ price: 5 }] } })).toEqual({ '/lines/0/price': '!always' });
  });

  test('can be compared with what an evaluation expects', () => {
    const expected = {
      '/total': { expectedRoute: 'review', expectedReason: 'all', expectedValue: 12 },
      '/note': { expectedRoute: 'skip' },
      '/tax': {},
    };
    expect(routingProblems(select({ selection: { mode: 'all' } }), expected)).toEqual([
      'the route of /note is "review", not "skip"',
      '/tax is not a field of the data under review',
    ]);
  });
});

describe('an answer', () => {
  const schema = { properties: { total: { type: 'number', minimum: 0 }, note: { type: 'string' } } };
  const review = select({ selection: { mode: 'all' }, schema });

  test.each([
    [{}, []],
    [{ edits: { '/total': 1.5, '/note': 'new', '/a~1b': null } }, []],
    [{ edits: { '/total': '1' } }, ['/total must be number, not string']],
    [{ edits: { '/note': [] } }, ['/note must be a single value, not array']],
    [{ edits: { '/lines': [] } }, ['/lines is not a field of the data under review']],
    [{ edits: { '/__proto__/x': 1 } }, ['/__proto__/x is not a field of the data under review']],
    [{ edits: { '/total': -1 } }, ['total must be >= 0']],
    [{ edit: {} }, ['edit is not a known field']],
  ])('%j has the problems %j', (answer, problems) => {
    expect(reviewProblems(review, answer)).toEqual(problems);
  });
});
