/** `YYYY-MM-DD`, if there is such a day. Months count from 1, and a two-digit year is from 1970 to 2069. */
export function calendarDate(year: string, month: number, day: number): string | undefined {
  const century = year.length > 2 ? 0 : Number(year) < 70 ? 2000 : 1900;
  const date = new Date(Date.UTC(century + Number(year), month - 1, day));
  const exists = date.getUTCMonth() + 1 === month && date.getUTCDate() === day;
  return exists ? date.toISOString().slice(0, 10) : undefined;
}
