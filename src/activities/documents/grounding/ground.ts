import { datesIn } from './dates.ts';
import { type Match, Readings } from './match.ts';
import { numbersIn } from './numbers.ts';
import { Phrases } from './phrases.ts';

export interface Leaf {
  path: string;
  value: string | number | boolean;
  /** A passage that a model gives as the value's source. It counts only if the text holds it. */
  quote?: string;
}

export type Grounding = {
  path: string;
  confidence: 'low' | 'medium' | 'high';
  reason?: string;
  source_span: { start: number; end: number; text: string; alignment: Match['alignment'] } | null;
};

const plainNumber = /^-?(0|[1-9]\d{0,14})(\.\d+)?$/;
const isoDate = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d)[\d:.+Z-]*)?$/;

/** Finds where the text says each value, in time that is near-linear in both. Runs on a thread. */
export function ground(text: string, leaves: Leaf[]): Grounding[] {
  const dated = datesIn(text);
  const dates = new Readings(dated);
  const numbers = new Readings(
    numbersIn(
      text,
      dated.map(([, match]) => match),
    ),
  );
  const wanted = leaves.flatMap(({ value, quote = '' }) => [
    typeof value === 'string' ? value.trim() : '',
    quote.trim(),
  ]);
  const phrases = new Phrases(text, wanted.filter(Boolean));
  /** Of several passages, the one nearest to the previous value's is likeliest to be in the same row. */
  let near = 0;

  const findText = (value: string): Match | undefined => {
    const found = phrases.find(value, near);
    if (plainNumber.test(value)) return numbers.find(Number(value), near) ?? (isIdentifier(value) ? found : undefined);
    if (found && !found.doubt) return found;
    const [, date, time = '00:00'] = isoDate.exec(value) ?? [];
    if (!date) return findWrittenDate(value) ?? found ?? phrases.findSimilar(value, near);
    const match = dates.find(date, near) ?? found;
    return match && time !== '00:00' ? { ...match, doubt: 'Only the date was matched, not the time.' } : match;
  };

  const findWrittenDate = (value: string): Match | undefined => {
    const [only, other] = value.length < 40 ? datesIn(value) : [];
    return only && !other && only[1].end - only[1].start === value.length ? dates.find(only[0], near) : undefined;
  };

  const findQuote = (quote: string | undefined): Match | undefined => {
    const match = quote ? phrases.find(quote.trim(), near) : undefined;
    return match && { ...match, alignment: 'quoted', doubt: 'A model gave this passage as the source.' };
  };

  return leaves.map(({ path, value, quote }) => {
    const direct =
      typeof value === 'string'
        ? findText(value.trim())
        : typeof value === 'number'
          ? numbers.find(value, near)
          : undefined;
    const match = direct ?? findQuote(quote);
    if (!match) {
      const reason =
        typeof value === 'boolean' ? 'A yes or no cannot be matched to text.' : 'The value is not in the text.';
      return { path, confidence: 'low', reason, source_span: null };
    }
    const { start, end, doubt } = match;
    near = start;
    const written = text.slice(start, end);
    const source_span = {
      start,
      end,
      text: written,
      alignment: written === String(value) ? 'exact' : match.alignment,
    } as const;
    return doubt
      ? { path, confidence: 'medium', reason: doubt, source_span }
      : { path, confidence: 'high', source_span };
  });
}

/** A long run of digits, such as a phone or account number, may be printed in groups. */
function isIdentifier(digits: string): boolean {
  return /^\d{6,}$/.test(digits);
}
