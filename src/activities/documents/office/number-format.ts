import { format, getFormatDateInfo, isDateFormat, isValidFormat } from 'numfmt';

export type ValueMode = 'raw' | 'displayed';
export type NumberReader = (value: number) => string | number;

const dayMs = 86_400_000;
/** The serial number of 1 January 1970. */
const unixEpochSerial = 25_569;
const days1900To1904 = 1462;
const lastSerial = 2_958_465;
const isoPattern = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?)(Z|[+-]\d\d:\d\d)?)?$/;
/** Spreadsheets disagree about the days before this one. */
export const earliestDay = '1900-03-01';

/** How the numbers of cells with one number format are read. */
export function numberReader(pattern: string, mode: ValueMode, date1904: boolean): NumberReader {
  if (/^(general|@)$/i.test(pattern) || !isValidFormat(pattern)) {
    // A spreadsheet shortens these to fit the column, which would turn a barcode into 4.00638E+12.
    return mode === 'raw' ? (value) => value : (value) => String(Number(value.toPrecision(15)));
  }
  const isDate = isDateFormat(pattern);
  const elapsed = /\[(h+|m+|s+)\]/i.test(pattern);
  const timeOnly = elapsed || getFormatDateInfo(pattern).type === 'time';
  const shift = isDate && date1904 && !timeOnly ? days1900To1904 : 0;
  if (mode === 'displayed') return (value) => format(pattern, value + shift, { nbsp: false }).trim();
  // A format such as 00000 is how postcodes and account numbers keep their leading zeros.
  if (/^0{2,}$/.test(pattern)) return (value) => (Number.isInteger(value) ? format(pattern, value) : value);
  if (!isDate) return (value) => value;
  return (value) => {
    if (value < 0 || value + shift >= lastSerial + 1) return value;
    return elapsed || (timeOnly && value < 1) ? format('[hh]:mm:ss', value) : isoDate(value + shift);
  };
}

function isoDate(serial: number): string {
  // Serial numbers count a 29 February 1900 that never was.
  const days = serial - unixEpochSerial + (serial < 60 ? 1 : 0);
  const ms = Math.round(days * dayMs);
  return new Date(ms).toISOString().slice(0, ms % 1000 ? 23 : ms % dayMs ? 19 : 10);
}

/** The number that stands for an ISO 8601 date or time in a cell, if one can. A time with a zone becomes UTC. */
export function dateSerial(text: string, date1904: boolean): number | undefined {
  const [, day = '', time = '00:00', zone = 'Z'] = isoPattern.exec(text) ?? [];
  if (day < earliestDay) return undefined;
  const ms = Date.parse(`${day}T${time}${zone}`);
  // Date rolls 30 February over into March.
  if (Number.isNaN(ms) || !new Date(day).toISOString().startsWith(day)) return undefined;
  return ms / dayMs + unixEpochSerial - (date1904 ? days1900To1904 : 0);
}
