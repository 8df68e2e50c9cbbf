import { parseDuration } from '../../plan/duration.ts';
import type { Trigger } from '../../plan/plan.ts';
import type { Diagnostics } from '../diagnostics.ts';
import type { Shape } from '../shape.ts';
import type { YamlNode } from '../yaml-node.ts';
import { readEntries } from './entry.ts';
import { shapeOfValue } from './expression.ts';
import { triggerSchemas } from './file-schema.ts';
import { readSchema, shapeOfSchema } from './user-schema.ts';

const cronFields = [
  { name: 'minute', least: 0, most: 59 },
  { name: 'hour', least: 0, most: 23 },
  { name: 'day of the month', least: 1, most: 31 },
  { name: 'month', least: 1, most: 12, words: 'jan feb mar apr may jun jul aug sep oct nov dec'.split(' ') },
  { name: 'day of the week', least: 0, most: 7, words: 'sun mon tue wed thu fri sat'.split(' ') },
];

export function readTriggers(list: YamlNode | undefined, diagnostics: Diagnostics): Trigger[] {
  const entries = readEntries(list, { noun: 'trigger', schemas: triggerSchemas }, diagnostics);
  if (list?.items.length && list.items.length === entries.length && entries.every(({ kind }) => kind === 'Continue')) {
    diagnostics.error(list.key, 'missing_trigger', 'No trigger opens a run.', 'Add "- New: <name>".');
  }
  return entries.map(({ kind, name, node }): Trigger => {
    if (kind !== 'Schedule') return { kind, name, schema: readSchema(node.get('Schema'), diagnostics) };
    const [cron, zone] = [node.get('Cron'), node.get('TimeZone')];
    const mistake = cron?.text === undefined ? undefined : cronMistake(cron.text.trim());
    if (cron && mistake)
      diagnostics.error(cron, 'bad_cron', mistake, 'For example, "30 9 * * MON-FRI" is 9:30 on weekdays.');
    if (zone?.text !== undefined && !isTimeZone(zone.text)) {
      diagnostics.error(
        zone,
        'invalid_value',
        `${zone.text} is not a time zone.`,
        'Use an IANA name, such as Europe/Paris.',
      );
    }
    return {
      kind,
      name,
      cron: cron?.text?.trim() ?? '',
      timeZone: zone?.text ?? 'UTC',
      input: node.get('Input')?.value ?? {},
    };
  });
}

export function requestShape(trigger: Trigger): Shape {
  return trigger.kind === 'Schedule' ? shapeOfValue(trigger.input) : shapeOfSchema(trigger.schema);
}

function isTimeZone(timeZone: string): boolean {
  try {
    return Boolean(new Intl.DateTimeFormat('en', { timeZone }));
  } catch {
    return false;
  }
}

function cronMistake(cron: string): string | undefined {
  if (/^@(yearly|annually|monthly|weekly|daily|midnight|hourly)$/.test(cron)) return undefined;
  const [, interval] = /^@every ((?:\d+[dhms])+)$/.exec(cron) ?? [];
  if (interval && parseDuration(interval)) return undefined;
  const written = cron.split(/\s+/);
  if (written.length !== cronFields.length)
    return 'Cron needs five fields: minute, hour, day of the month, month and day of the week.';
  for (const [index, { name, least, most, words = [] }] of cronFields.entries()) {
    const numberOf = (text: string): number => {
      const word = words.indexOf(text.toLowerCase());
      return word < 0 ? Number(text) : word + least;
    };
    const valid = (part: string): boolean => {
      const match = /^(?:\*|(\w+)(?:-(\w+))?)(?:\/[1-9]\d*)?$/.exec(part);
      const [from, to] = [numberOf(match?.[1] ?? String(least)), numberOf(match?.[2] ?? String(most))];
      return match !== null && least <= from && from <= to && to <= most;
    };
    if (!written[index]?.split(',').every(valid))
      return `${written[index]} is not a valid ${name}, which goes from ${least} to ${most}.`;
  }
  return undefined;
}
