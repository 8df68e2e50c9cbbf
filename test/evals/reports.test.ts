import { DOMParser } from '@xmldom/xmldom';
import { parse } from 'csv-parse/sync';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { csvReport } from '../../src/evals/reports/csv.ts';
import { junitReport } from '../../src/evals/reports/junit.ts';

const pieces = [
  '=',
  '+',
  '-',
  '@',
  '"',
  ',',
  ';',
  '\t',
  '\r',
  '\n',
  ' ',
  '<',
  '&',
  ']]>',
  '\0',
  '\x1b',
  '\ud800',
  '\uffff',
  '😀',
  'a',
];
const texts = fc.array(fc.constantFrom(...pieces), { minLength: 1 }).map((parts) => parts.join(''));

function experimentWith(text, status = 'completed') {
  const trial = {
    pass: 1,
    runId: null,
    score: null,
    passed: false,
    error: text,
    verdicts: [],
    tokens: 0,
    cost: null,
    ms: 0,
  };
  const examples = [{ ...trial, name: text, scores: {}, trials: [trial] }];
  return { id: 'exp_1', workflow: { name: text }, status, ms: 0, createdAt: '2026-01-01T00:00:00.000Z', examples };
}

test('no text becomes a formula in the CSV report, whichever separator it is opened with', () => {
  const property = fc.property(texts, (text) => {
    const report = csvReport(experimentWith(text));
    const [header, row, ...more] = parse(report, { bom: true, record_delimiter: '\r\n' });
    expect([row.length, more, row[0].replaceAll("'", '')]).toEqual([header.length, [], text.toWellFormed()]);
    expect([...row, ...report.split(/[;\t\r\n]/)].filter((cell) => /^[ "]*[=+\-@]/.test(cell))).toEqual([]);
  });
  fc.assert(property, { seed: 6 });
});

test('the JUnit report is well-formed with any text, and an unfinished experiment is an error in it', () => {
  const parser = new DOMParser({ onError: (_level, message) => expect.fail(message) });
  const property = fc.property(texts, (text) => {
    const report = junitReport(experimentWith(text, 'interrupted'));
    expect(report.isWellFormed() && !/(?![\t\n])[\p{Cc}\uffff]|\]\]>/u.test(report)).toBe(true);
    const document = parser.parseFromString(report, 'text/xml');
    const errors = document.getElementsByTagName('error');
    expect([errors.length, document.documentElement.getAttribute('errors')]).toEqual([2, '2']);
    expect(
      errors[0].textContent.replace(/\\u(\w{4})/g, (_, code) => String.fromCharCode(Number.parseInt(code, 16))),
    ).toBe(text);
  });
  fc.assert(property, { seed: 6 });
});
