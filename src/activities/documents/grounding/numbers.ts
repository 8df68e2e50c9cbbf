import { type Match, type Span, settle, type TwoWays } from './match.ts';

const run = /(?:(?<![^\s(\p{Sc}])\.)?\d+(?:[.,'’\u00a0\u202f\u2009]\d+){0,12}/gu;
const spacedRun = /(?<![\d.,])\d{1,3}(?: \d{3}){1,6}(?:[.,]\d+)?(?!\d)/g;
const withPoint = /^(\d*|[1-9]\d{0,2}([,'’\s]\d{3})+|[1-9]\d?(,\d\d)+,\d{3})(\.\d+)?$/;
const withComma = /^(\d+|[1-9]\d{0,2}([.'’\s]\d{3})+)(,\d+)?$/;

const currency = String.raw`(?:(?:\p{Sc}|[A-Z]{3}) ?)?`;
const minusBefore = new RegExp(String.raw`(?<![\p{L}\p{N}-])[-−–]${currency}$`, 'u');
const minusAfter = /^[-−](?![\p{L}\p{N}-])/u;
const openBracket = new RegExp(String.raw`\(${currency}$`, 'u');
const closeBracket = /^(?: ?(?:\p{Sc}|[A-Z]{3}))?\)/u;
const scales: [RegExp, number][] = [
  [/^ ?(%|per ?cent\b)/i, -2],
  [/^(k| thousand)\b/i, 3],
  [/^(M| ?mn| [Mm]illion| Mio)\b/, 6],
  [/^(B| ?bn| [Bb]illion| Mrd)\b/, 9],
];

/** Every number in the text. The day and the month of a date in `dates` are not numbers. */
export function numbersIn(text: string, dates: Span[]): [number, Match][] {
  const inDate = new Uint8Array(text.length);
  for (const { start, end } of dates) inDate.fill(1, start, end);
  const passages: TwoWays<number>[] = [];
  const add = (written: string, start: number): boolean => {
    const point = withPoint.test(written) ? Number(written.replace(/[^\d.]/g, '')) : undefined;
    const comma = withComma.test(written) ? Number(written.replace(/[^\d,]/g, '').replace(',', '.')) : undefined;
    passages.push({ start, end: start + written.length, ways: [point, comma] });
    return point !== undefined || comma !== undefined;
  };
  const addCells = (written: string, start: number): void => {
    for (const cell of written.matchAll(/[^,]+/g)) add(cell[0], start + cell.index);
  };
  for (const { 0: written, index } of text.matchAll(run)) {
    if (inDate[index] && !/^\d{4}$/.test(written)) {
      // In a CSV row, the next cell follows the date with only a comma between them.
      const comma = written.indexOf(',');
      if (comma > 0 && !inDate[index + comma]) addCells(written.slice(comma), index + comma);
    } else if (!add(written, index)) addCells(written, index);
  }
  for (const { 0: written, index } of text.matchAll(spacedRun)) add(written, index);
  const numbers = settle(passages, 'The text does not show whether the separator marks thousands or decimals.');
  return numbers.flatMap(([value, match]) => signedAndScaled(text, value, match));
}

function signedAndScaled(text: string, value: number, match: Match): [number, Match][] {
  const before = text.slice(Math.max(match.start - 8, 0), match.start);
  const after = text.slice(match.end, match.end + 12);
  const minus = minusBefore.exec(before)?.[0];
  const readings: [number, Match][] = [];
  if (minus) readings.push([-value, { ...match, start: match.start - minus.length }]);
  else if (minusAfter.test(after)) readings.push([-value, { ...match, end: match.end + 1 }]);
  else readings.push([value, match]);
  // Accountants put a negative amount in brackets, and everyone else an aside.
  if (openBracket.test(before) && closeBracket.test(after)) readings.push([-value, match]);
  for (const [suffix, exponent] of scales) {
    const written = suffix.exec(after)?.[0];
    if (!written) continue;
    const scaled = readings.map(([number, at]): [number, Match] => [
      Number(`${number}e${exponent}`),
      { ...at, end: at.end + written.length },
    ]);
    return [...readings, ...scaled];
  }
  return readings;
}
