import { RE2JS } from 're2js';
import { spend } from './effort.ts';
import { FailureError, messageOf } from './failure.ts';
import { Memo } from './memo.ts';

const longestPattern = 20_000;
/** Up to this size, a pattern's automaton is soon built, and then a character costs one step. */
const smallProgram = 64;

type Matcher = (text: string) => boolean;

const matchers = new Memo<Matcher>(200);

/** Tests whether a text has a match, and spends the effort of the worst case. */
export function matcherOf(pattern: string): Matcher {
  return matchers.get(pattern, () => newMatcher(pattern));
}

function newMatcher(pattern: string): Matcher {
  const compiled = compilePattern(pattern);
  // A pattern that is tried at every position can be part of the way through at all of them.
  const underWay = pattern.startsWith('^') ? 0 : Math.max(0, compiled.programSize() - smallProgram);
  return (text) => {
    spend(1 + (text.length * (2 + underWay)) / 32);
    return compiled.test(text);
  };
}

/** Escapes and character classes are matched only to step over them. */
const backtracking = /(\\[1-9]|\\k<)|\\.|\[(?:\\.|[^\]\\])*\]?|(\(\?<?[=!])/gs;

/** Compiles a regular expression in JavaScript's syntax for an engine that runs in linear time. */
export function compilePattern(pattern: string, flags = ''): RE2JS {
  if (pattern.length > longestPattern) {
    throw new FailureError('invalid_pattern', `A pattern may have at most ${longestPattern} characters.`);
  }
  const refuse = (why: string): FailureError => new FailureError('invalid_pattern', `The pattern /${pattern}/ ${why}.`);
  const unknown = /[^gimsud]/.exec(flags);
  if (unknown) throw refuse(`has the flag "${unknown[0]}"; the flags are i, m, s, u and g`);
  for (const [, reference, look] of pattern.matchAll(backtracking)) {
    if (reference) throw refuse(`uses a backreference, ${reference}, which cannot run in linear time`);
    if (look) {
      const kind = look.includes('<') ? 'lookbehind' : 'lookahead';
      throw refuse(
        `uses a ${kind}, ${look}…), which cannot run in linear time; match that text itself, outside any capture group, or test it with a second pattern`,
      );
    }
  }
  const bits =
    (flags.includes('i') ? RE2JS.CASE_INSENSITIVE : 0) |
    (flags.includes('m') ? RE2JS.MULTILINE : 0) |
    (flags.includes('s') ? RE2JS.DOTALL : 0);
  try {
    return RE2JS.compile(RE2JS.translateRegExp(withUnicodeSpaces(pattern)), bits);
  } catch (error) {
    const reason = messageOf(error).replace('error parsing regexp: ', '');
    throw refuse(`is not valid: ${reason.replace('invalid repeat count', 'a count may be at most 1000')}`);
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
