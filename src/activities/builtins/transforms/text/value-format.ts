import { calendarDate } from '../../../documents/calendar-date.ts';
import { readDecimal } from '../decimal.ts';

const months = 'january february march april may june july august september october november december'.split(' ');

export const cleaners = {
  'strip-spaces': (text: string): string => text.replace(/\s/g, ''),
  'strip-punct': (text: string): string => text.replace(/\p{P}/gu, ''),
  'collapse-whitespace': (text: string): string => text.replace(/\s+/g, ' ').trim(),
  lower: (text: string): string => text.toLowerCase(),
  upper: (text: string): string => text.toUpperCase(),
  trim: (text: string): string => text.trim(),
};

/** Reads day, month and year in that order, unless the year or the month's English name comes first. */
export function isoDate(text: string): string | undefined {
  const parts =
    text
      .toLowerCase()
      .replace(/(\d)(st|nd|rd|th)\b/g, '$1')
      .match(/\d+|\p{L}+/gu) ?? [];
  if (parts.length !== 3) return undefined;
  const [a = '', b = '', c = ''] = parts;
  const [day, month, year] = /^\d{4}$/.test(a) ? [c, b, a] : /^\d/.test(a) ? [a, b, c] : [b, a, c];
  if (!/^(\d\d){1,2}$/.test(year)) return undefined;
  const number = month.length > 2 ? months.findIndex((name) => name.startsWith(month)) + 1 : Number(month);
  return calendarDate(year, number, Number(day));
}

/** Reads an amount with either decimal mark. `doubtful`: as in 1.234, the one mark was taken to group thousands. */
export function isoNumber(text: string): { value: number; doubtful: boolean } | undefined {
  const amount = text.replace(/\p{Sc}|[.,]-\s*$/gu, '').trim();
  const signed = amount.replace(/^\+\s*|^([-−])\s+/, '$1');
  const [point, comma] = [readDecimal(signed, '.'), readDecimal(signed, ',')];
  const doubtful = point !== undefined && comma !== undefined && point !== comma;
  const value = doubtful && signed.includes('.') ? comma : (point ?? comma);
  return value === undefined ? undefined : { value, doubtful };
}
