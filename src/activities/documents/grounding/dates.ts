import { calendarDate } from '../calendar-date.ts';
import { type Match, settle, type TwoWays } from './match.ts';

const locales = 'en de fr es it pt nl da sv nb fi pl cs sk hu ro tr ru uk el'.split(' ');

const gap = String.raw`[\s,./-]{1,4}`;
const day = String.raw`(?<day>\d{1,2})(?:st|nd|rd|th|er|º|°)?`;
const name = String.raw`(?<name>\p{L}{3,12})`;
const year = String.raw`(?<year>\d{4})`;
const anyYear = String.raw`(?<year>\d{4}|\d{2})`;

/** `either` and `or` are a day and a month in an unknown order. */
const forms = [
  String.raw`${year}(?<mark>[-/]|\. ?)(?<month>\d{1,2})\k<mark>(?<day>\d{1,2})`,
  String.raw`${year} ?[年년] ?(?<month>\d{1,2}) ?[月월] ?(?<day>\d{1,2}) ?[日일]`,
  String.raw`(?<day>\d{1,2})\. ?(?<month>\d{1,2})\. ?${anyYear}`,
  String.raw`(?<either>\d{1,2})(?<mark>[-/])(?<or>\d{1,2})\k<mark>${anyYear}`,
  `${day}(?:${gap}(?:day of |of |de )?)?${name}(?:${gap}(?:de )?)?${year}`,
  String.raw`${day}-${name}-(?<year>\d{2})`,
  `(?<!\\p{L})${name}${gap}${day}${gap}${year}`,
  `${year}${gap}${name}${gap}${day}`,
].map((form) => new RegExp(String.raw`(?<!\d)${form}(?!\d)`, 'giu'));

let months: Map<string, number> | undefined;

/** Every date in the text, as `YYYY-MM-DD`. */
export function datesIn(text: string): [string, Match][] {
  const passages: TwoWays<string>[] = [];
  const settled: [string, Match][] = [];
  for (const form of forms) {
    for (const { 0: written, index: start, groups = {} } of text.matchAll(form)) {
      const { year = '', day, month, name, either, or } = groups;
      const end = start + written.length;
      const dateOf = (m: unknown, d: unknown): string | undefined => calendarDate(year, Number(m), Number(d));
      const date = dateOf(name ? monthOf(name) : month, day);
      if (either) passages.push({ start, end, ways: [dateOf(or, either), dateOf(either, or)] });
      else if (date) settled.push([date, { start, end, alignment: 'normalized' }]);
    }
  }
  return [...settled, ...settle(passages, 'The text does not show whether the day or the month comes first.')];
}

function monthOf(name: string): number | undefined {
  months ??= monthNames();
  return months.get(name.toLowerCase());
}

function monthNames(): Map<string, number> {
  const names = new Map([['sept', 9]]);
  // English goes last, so that it wins a name that two languages share.
  for (const locale of locales.toReversed()) {
    for (const options of [{ month: 'short' }, { month: 'long' }, { month: 'long', day: 'numeric' }] as const) {
      const format = new Intl.DateTimeFormat(locale, { ...options, timeZone: 'UTC' });
      for (let month = 1; month <= 12; month++) {
        const written = format.formatToParts(Date.UTC(2000, month - 1)).find((part) => part.type === 'month');
        if (written) names.set(written.value.toLowerCase().replace('.', ''), month);
      }
    }
  }
  return names;
}
