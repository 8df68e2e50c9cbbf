import { RE2JS } from 're2js';
import { FailureError, messageOf } from '../../failure.ts';
import type { Json } from '../../json.ts';

/** Escapes and character classes are matched only to step over them. */
const backtracking = /(\\[1-9]|\\k<)|\\.|\[(?:\\.|[^\]\\])*\]?|(\(\?<?[=!])/gs;

/** Compiles a regular expression in JavaScript's syntax for an engine that runs in linear time. */
export function compilePattern(pattern: string, flags: string): RE2JS {
  const refuse = (why: string): FailureError => new FailureError('invalid_pattern', `The pattern /${pattern}/ ${why}.`);
  const unknown = /[^gimsud]/.exec(flags);
  if (unknown) throw refuse(`has the flag "${unknown[0]}"; the flags are i, m, s, u and g`);
  for (const [, reference, look] of pattern.matchAll(backtracking)) {
    if (reference) throw refuse(`uses a backreference, ${reference}, which cannot run in linear time`);
    if (look) {
      const kind = look.includes('<') ? 'lookbehind' : 'lookahead';
      throw refuse(`uses a ${kind}, ${look}…), which is not supported; match that text outside the capture group`);
    }
  }
  const bits =
    (flags.includes('i') ? RE2JS.CASE_INSENSITIVE : 0) |
    (flags.includes('m') ? RE2JS.MULTILINE : 0) |
    (flags.includes('s') ? RE2JS.DOTALL : 0);
  try {
    return RE2JS.compile(RE2JS.translateRegExp(withUnicodeSpaces(pattern)), bits);
  } catch (error) {
    throw refuse(`is not valid: ${messageOf(error).replace('error parsing regexp: ', '')}`);
  }
}

const spaces = '\\s\\v\u00a0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000\ufeff';

/** RE2's `\s` is ASCII only. JavaScript's also takes the no-break spaces that documents are full of. */
function withUnicodeSpaces(pattern: string): string {
  return pattern.replace(/\\.|\[(?:\\.|[^\]\\])*\]?/gs, (part) => {
    if (part === '\\s') return `[${spaces}]`;
    if (part === '\\S') return `[^${spaces}]`;
    if (part === '[^]') return '[\\s\\S]';
    // A hyphen after a class escape is a plain hyphen, and must not become a range.
    return part.replace(/\\s-|\\./gs, (item) => (item === '\\s' ? spaces : item === '\\s-' ? `${spaces}\\-` : item));
  });
}

/** Whether a setting is text that no template will change. */
export function isWrittenOut(setting: Json | undefined): setting is string {
  return typeof setting === 'string' && !/\{[{%]/.test(setting);
}

/** Why a pattern in a step's settings cannot run, if that is known before the run. */
export function patternMistake(pattern: Json | undefined, flags: string, needsGroup: boolean): string | undefined {
  if (!isWrittenOut(pattern)) return undefined;
  try {
    if (compilePattern(pattern, flags).groupCount() > 0 || !needsGroup) return undefined;
    return `The pattern /${pattern}/ needs a capture group around the value to extract.`;
  } catch (error) {
    return messageOf(error);
  }
}
