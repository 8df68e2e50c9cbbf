import { LiquidError, TypeGuards, Variable } from 'liquidjs';
import { liquidReason, loneOutput } from '../../plan/liquid.ts';
import { liquid, liquidLimits, parseLiquid, withheldFilters, withheldTags } from '../../plan/liquid-engine.ts';
import { closest } from '../../plan/suggest.ts';

/** A part of a path; undefined if the run computes it. */
export type PathPart = string | number | undefined;

export interface Reference {
  path: PathPart[];
  /** Where it starts in the template. */
  offset: number;
}

export interface Analysis {
  references: Reference[];
  /** `path`: one `{{ }}` with a path and nothing else. `value`: any other lone `{{ }}`. `text`: it gives text. */
  form: 'path' | 'value' | 'text';
}

export interface Mistake {
  message: string;
  fix?: string;
  offset: number;
}

/** The `_exp` filters take an expression as text, which Liquid's own analysis does not read. */
const quotedExpression = /_exp\s*:\s*['"]([\w-]+)['"]\s*,\s*(?:"([^"]*)"|'([^']*)')/dg;

/** The variables that a template reads from outside, or why it cannot be parsed. */
export function analyze(source: string): Analysis | Mistake {
  if (source.length > liquidLimits.source) {
    return { message: `A template may have at most ${liquidLimits.source} characters.`, offset: 0 };
  }
  try {
    const value = loneOutput(parseLiquid(source))?.value;
    const [only, more] = value?.initial.postfix ?? [];
    const isPath = !more && value?.filters.length === 1 && TypeGuards.isPropertyAccessToken(only);
    return { references: referencesIn(source), form: isPath ? 'path' : value ? 'value' : 'text' };
  } catch (error) {
    return { ...explain(liquidReason(error), source), offset: error instanceof LiquidError ? error.token.begin : 0 };
  }
}

function referencesIn(source: string): Reference[] {
  const { globals, locals } = liquid().analyzeSync(parseLiquid(source), { partials: false });
  const lineStarts = [0, ...Array.from(source.matchAll(/\n/g), (match) => match.index + 1)];
  const direct = Object.values(globals)
    .flat()
    .map(({ segments, location }) => ({
      path: segments.map((segment) => (segment instanceof Variable ? undefined : segment)),
      offset: (lineStarts[location.row - 1] ?? 0) + location.col - 1,
    }));
  const bound = [
    ...Object.keys(locals),
    ...Array.from(source.matchAll(/\bfor\s+([\w-]+)\s+in\b/g), (match) => match[1]),
  ];
  const quoted = [...source.matchAll(quotedExpression)].flatMap((match) => {
    const start = (match.indices?.[2] ?? match.indices?.[3])?.[0] ?? 0;
    return referencesIn(`{{${match[2] ?? match[3]}}}`)
      .filter(({ path }) => ![match[1], 'forloop', ...bound].includes(String(path[0])))
      .map(({ path, offset }) => ({ path, offset: start + offset - '{{'.length }));
  });
  return [...direct, ...quoted].sort((a, b) => a.offset - b.offset);
}

function explain(reason: string, source: string): Omit<Mistake, 'offset'> {
  const [, filter] = /^undefined filter: (.*)/.exec(reason) ?? [];
  if (filter !== undefined) {
    if (withheldFilters.includes(filter)) return { message: `The filter ${filter} is not available in templates.` };
    const meant = closest(filter, Object.keys(liquid().filters));
    return { message: `There is no filter ${filter}.`, fix: meant && `Did you mean ${meant}?` };
  }
  const [, tag = ''] = /^tag "(.*)" not found/.exec(reason) ?? [];
  if (withheldTags.includes(tag)) return { message: `The tag ${tag} is not available: templates cannot read files.` };
  const isScript = reason.startsWith('expected "|"') && /&&|\|\||[+*/(?]/.test(source);
  return {
    message: `This template is not valid Liquid: ${reason.slice(0, 160)}.`,
    fix: isScript
      ? 'Liquid has no arithmetic signs or parentheses. Use and, or, and filters such as plus: 1.'
      : undefined,
  };
}
