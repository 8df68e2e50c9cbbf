import type { regexExtract } from '../../../../plan/builtins/transforms/regex-extract.ts';
import { FailureError } from '../../../../plan/failure.ts';
import type { Json, JsonObject } from '../../../../plan/json.ts';
import { compilePattern } from '../../../../plan/pattern.ts';
import type { InputOf } from '../../../tool-context.ts';
import { PagedText } from './paged-text.ts';
import { cleaners, isoDate, isoNumber } from './value-format.ts';

export type RegexInput = InputOf<typeof regexExtract>;
type Field = RegexInput['fields'][string];

interface Match {
  value: string | number;
  raw: string;
  start: number;
  end: number;
}

export function extractFields(input: RegexInput): { output: Json; warnings: string[] } {
  const source = new PagedText(input.input);
  const text = source.text.slice(0, input.searchWindow);
  const values: [string, Json][] = [];
  const evidence: [string, Json][] = [];
  const unmatched: string[] = [];
  const warnings = new Map<string, string>();
  for (const [name, field] of Object.entries(input.fields)) {
    const warn = (message: string): void => void warnings.set(name, warnings.get(name) ?? `${name}: ${message}`);
    const matches = collect(text, field, field.flags ?? input.flags, warn);
    if (!matches.length) {
      values.push([name, (field.default as Json | undefined) ?? null]);
      unmatched.push(name);
      continue;
    }
    const chosen = field.select === 'all' ? undefined : choose(matches, field.select);
    const proof = (match: Match): JsonObject => evidenceOf(match, source, field.contextChars);
    values.push([name, chosen ? chosen.value : matches.map((match) => match.value)]);
    evidence.push([name, chosen ? proof(chosen) : matches.map(proof)]);
  }
  const output = { ...Object.fromEntries(values), _evidence: Object.fromEntries(evidence), _unmatched: unmatched };
  return { output, warnings: [...warnings.values()] };
}

function collect(text: string, field: Field, flags: string, warn: (message: string) => void): Match[] {
  const matcher = compilePattern(field.pattern, flags).matcher(text);
  const groups = matcher.groupCount();
  if (!groups) throw new FailureError('invalid_pattern', `The pattern /${field.pattern}/ needs a capture group.`);
  const excluded = new Set(field.exclude?.map(String));
  const normalizers = [field.normalize ?? []].flat();
  const wanted = field.select === 'first' ? 1 : field.max === 'all' ? Infinity : field.max;
  const matches: Match[] = [];
  while (matches.length < wanted && matcher.find()) {
    const captured = Array.from({ length: groups }, (_, i) => matcher.group(i + 1)).filter((group) => group !== null);
    const parts = captured
      .slice(0, field.format === 'iso-date' && captured.length === 3 ? 3 : 1)
      .map((group) => normalizers.reduce((cleaned, name) => cleaners[name](cleaned), group));
    if (!parts.length || excluded.has(parts.join(' '))) continue;
    const value = formatted(parts.join(' '), field.format, warn);
    if (value !== undefined)
      matches.push({ value, raw: matcher.group() ?? '', start: matcher.start(), end: matcher.end() });
  }
  return matches;
}

function formatted(
  text: string,
  format: Field['format'],
  warn: (message: string) => void,
): string | number | undefined {
  if (format !== 'iso-date' && format !== 'iso-number') return format ? cleaners[format](text) : text;
  const number = format === 'iso-number' ? isoNumber(text) : undefined;
  const value = format === 'iso-date' ? isoDate(text) : number?.value;
  if (value === undefined) warn(`"${text.slice(0, 64)}" was passed over, since ${format} cannot read it.`);
  if (number?.doubtful) warn(`"${text}" was read as ${value}, taking its mark to group thousands.`);
  return value;
}

function choose(matches: Match[], select: Exclude<Field['select'], 'all'>): Match {
  const numbers = matches.map(({ value }) => (typeof value === 'number' ? value : isoNumber(value)?.value));
  const keys = numbers.includes(undefined) ? matches.map(({ value }) => value) : numbers;
  const keyed = matches.map((match, i) => ({ match, key: keys[i] ?? '' }));
  return keyed.reduce((best, next) => {
    const wins = { first: false, last: true, min: next.key < best.key, max: next.key > best.key };
    return wins[select] ? next : best;
  }).match;
}

function evidenceOf({ raw, start, end }: Match, source: PagedText, contextChars: number | undefined): JsonObject {
  const evidence = { pageIndex: source.pagesOf(start, start)[0] ?? null, matchOffset: start, raw };
  if (!contextChars) return evidence;
  const contextBefore = source.text.slice(Math.max(start - contextChars, 0), start);
  return { ...evidence, contextBefore, contextAfter: source.text.slice(end, end + contextChars) };
}
