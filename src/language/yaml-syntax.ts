import { type Document, parseDocument, type YAMLError } from 'yaml';
import type { Diagnostics } from './diagnostics.ts';

const mostRepairs = 20;
const longestRepairedLine = 2000;

/** Each captures a value that YAML misreads unless it is in quotes. */
const unquoted: { pattern: RegExp; reason: string }[] = [
  { pattern: /^\s*(?:- +)*(?:[\w.-]+: +)?(\{[{%].*\S)/d, reason: 'Text that starts with a brace' },
  {
    pattern:
      /[{[,] *(?:[\w.-]+: +)?((?:[^\s"'{}[\],:][^"'{}[\],:]*)?\{\{[^{}]*\}\}(?:\{\{[^{}]*\}\}|[^,{}[\]])*?) *[,}\]]/d,
    reason: 'Inside { } or [ ], text with braces',
  },
  {
    pattern: /[{,] *[\w.-]+: +([^\s"'{}[\],]+(?:\[[^[\]]*\][^\s{}[\],]*)+)/d,
    reason: 'Inside { }, a path with brackets',
  },
  { pattern: /^\s*(?:- +)*[\w.-]+: +([^\s"'{[|>&*!#].*:(?: .*\S|$))/d, reason: 'Text with a colon' },
];

/** Text copied from a web page often has these, and YAML reads them as part of a key. */
export const oddSpace = {
  pattern: /(?:^[ -]*|:)[\u00a0\u2000-\u200b\u3000]/,
  message: 'This line has a no-break or other special space where YAML needs a plain one.',
  fix: 'Type its spaces again.',
};

const special = '{}[],:#"%';
const firstMask = 0xfdd0;

/** Swaps the characters that YAML reads for noncharacters, which keeps every position as it was. */
function mask(text: string): string {
  return text.replace(/[{}[\],:#"%]/g, (character) => String.fromCharCode(firstMask + special.indexOf(character)));
}

export function unmask(text: string): string {
  return text.replace(/[\uFDD0-\uFDD8]/g, (character) => special.charAt(character.charCodeAt(0) - firstMask));
}

/**
 * Parses the file. A value that lacks its quotes is reported and then read as if it had them, so that the other checks
 * still run. Any other mistake of syntax ends the reading, since the errors after it are only its echoes.
 */
export function parseSyntax(diagnostics: Diagnostics): Document.Parsed | undefined {
  let { text } = diagnostics;
  for (let repairs = 0; repairs <= mostRepairs; repairs++) {
    const document = parseDocument(text, {
      schema: 'core',
      resolveKnownTags: false,
      stringKeys: true,
      uniqueKeys: false,
      prettyErrors: false,
    });
    const unknownTags = document.warnings.filter((warning) => warning.code === 'TAG_RESOLVE_FAILED');
    const [error] = [...document.errors, ...unknownTags].sort((a, b) => a.pos[0] - b.pos[0]);
    if (!error) return document;
    const repaired = quoteAt(error.pos[0], text, diagnostics);
    if (repaired === undefined) {
      diagnostics.error({ offset: error.pos[0] }, 'yaml_syntax', ...explain(error, text));
      break;
    }
    text = repaired;
  }
  return undefined;
}

function quoteAt(offset: number, text: string, diagnostics: Diagnostics): string | undefined {
  const lineStart = offset - diagnostics.locate({ offset }).column + 1;
  const [line = ''] = text.slice(lineStart, lineStart + longestRepairedLine).split('\n');
  for (const { pattern, reason } of unquoted) {
    const span = pattern.exec(line)?.indices?.[1];
    if (!span) continue;
    const [start, end] = [lineStart + span[0], lineStart + span[1]];
    if (offset < start || offset > end) continue;
    const value = unmask(text.slice(start, end));
    const quoted = value.includes('"') ? `'${value.replaceAll("'", "''")}'` : JSON.stringify(value);
    const fix = /^\w+: /.test(value) ? `Write ${quoted} for text, or { ${value} } for a map.` : `Write ${quoted}.`;
    diagnostics.error({ offset: start }, 'needs_quotes', `${reason} needs quotes.`, fix);
    return text.slice(0, start) + mask(value) + text.slice(end);
  }
  return undefined;
}

function explain(error: YAMLError, text: string): [message: string, fix?: string] {
  if (/^\s*```/.test(text)) return ['The file starts with a Markdown code fence.', 'Remove the lines with ```.'];
  const line = text.slice(text.lastIndexOf('\n', error.pos[0]) + 1, error.pos[1] + 1);
  if (oddSpace.pattern.test(line)) return [oddSpace.message, oddSpace.fix];
  switch (error.code) {
    case 'MULTIPLE_DOCS':
      return ['The file holds more than one YAML document.', 'Give each a file of its own.'];
    case 'TAB_AS_INDENT':
      return ['YAML does not allow tabs as indentation.', 'Indent with spaces.'];
    case 'NON_STRING_KEY':
      return ['A key must be text.', 'If this is meant as text, put it in quotes.'];
    case 'TAG_RESOLVE_FAILED':
      return ['YAML reads a value that starts with ! as a tag.', 'If this is meant as text, put it in quotes.'];
    case 'RESOURCE_EXHAUSTION':
      return ['The file is nested too deeply.'];
    case 'BAD_INDENT':
    case 'MISSING_CHAR':
    case 'BLOCK_AS_IMPLICIT_KEY':
    case 'MULTILINE_IMPLICIT_KEY':
      return [
        `This is not valid YAML: ${error.message}.`,
        'Check the indentation, colons, quotes and brackets on and around this line.',
      ];
    default:
      return [`This is not valid YAML: ${error.message.slice(0, 200)}.`];
  }
}
