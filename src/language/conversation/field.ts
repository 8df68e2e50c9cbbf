import { literal, type Segment } from '../../plan/expression.ts';
import { formatPath } from '../../plan/field-path.ts';
import { own } from '../../plan/json.ts';
import { suggest } from '../../plan/suggest.ts';
import type { Place } from '../diagnostics.ts';
import { describeTypes, type Walk, walkShape } from '../shape.ts';
import type { ExpressionFile, ExpressionSite, Typed, Variable } from './site.ts';

export const reservedNames = ['Trigger', 'Feed', 'Item', 'Index', 'Round', 'Run', 'Error'];

/** Stands for an expression with a mistake, so that it causes no further ones. */
export const unknown: Typed = { expression: literal(null), shape: undefined };

const homes: Record<string, string> = {
  Item: 'inside a ForEach',
  Index: 'inside a ForEach',
  Round: 'inside a loop',
  Error: 'in a Return',
  Previous: 'in the input of a RefineLoop',
  Feedback: 'in the input of a RefineLoop',
};

const longestPath = 1000;
const rootPattern = /^[\p{L}\p{M}\p{N}_-]+/u;
const segmentPattern = /\.([\p{L}\p{M}\p{N}_$@-]+)|\[(?:(-?\d{1,9})|"((?:[^"\\]|\\.)*)"|'([^']*)'|\*)\]/guy;

export function parsePath(written: string): { name: string; path: Segment[] } | undefined {
  const name = written.length > longestPath ? undefined : rootPattern.exec(written)?.[0];
  if (!name) return undefined;
  const matches = [...written.slice(name.length).matchAll(segmentPattern)];
  if (name + matches.map(([match]) => match).join('') !== written) return undefined;
  const path = matches.map(([, key, index, double, single]): Segment => {
    if (index !== undefined) return Number(index) + 0;
    return key ?? double?.replace(/\\(.)/g, '$1') ?? single ?? { every: true };
  });
  return { name, path };
}

function lookUp(name: string, site: ExpressionSite): (Variable & { from: 'step' | 'variable' }) | undefined {
  const known = name === 'Feed' ? { shape: site.feed } : site.variables.get(name);
  if (known) return { ...known, from: 'variable' };
  const scope = site.names.find((names) => names.has(name));
  return scope && { shape: scope.get(name), from: 'step' };
}

/** Whether a text is a path that starts with a name that can be read here. */
export function isReadablePath(written: string, site: ExpressionSite): boolean {
  const parsed = parsePath(written.trim());
  return parsed !== undefined && lookUp(parsed.name, site) !== undefined;
}

export function compileField(written: string, place: Place, site: ExpressionSite): Typed {
  const parsed = parsePath(written.trim());
  if (!parsed) {
    const fix = written.includes('{{')
      ? 'Leave out the braces.'
      : 'A path looks like Step.Key, Step.List[0], Step.List[*].Key or Step["other key"].';
    site.diagnostics.error(place, 'bad_path', `${JSON.stringify(written.trim().slice(0, 80))} is not a path.`, fix);
    return unknown;
  }
  const { name, path } = parsed;
  const root = lookUp(name, site);
  if (!root) {
    site.file.unresolved.push({ name, place, site, ended: site.file.steps.has(name) });
    return unknown;
  }
  const walk = walkShape(root.shape, path);
  if (!walk.found) {
    site.diagnostics.error(place, 'unknown_field', ...explainMissing(name, path, walk));
    return unknown;
  }
  const optional = walk.optional || root.optional || undefined;
  return { expression: { op: 'Field', from: root.from, name, path, optional }, shape: walk.shape };
}

function explainMissing(
  name: string,
  path: Segment[],
  { at, fields, types }: Walk & { found: false },
): [string, string?] {
  const reached = formatPath(name, path.slice(0, at));
  const segment = path[at];
  if (typeof segment !== 'string') return [`${reached} is ${describeTypes(types)}, not a list.`];
  if (!types.length || types.includes('object'))
    return [`${reached} has no field ${segment}.`, suggest(segment, fields, 'It has')];
  const message = `${reached} is ${describeTypes(types)}, so it has no field ${segment}.`;
  if (!types.includes('array')) return [message];
  if (segment.toLowerCase() === 'length') return [message, `Write { Length: { Field: ${reached} } }.`];
  return [message, `Read one item with ${reached}[0], or every item with ${reached}[*].`];
}

export function reportUnresolved({ unresolved, steps, diagnostics }: ExpressionFile): void {
  for (const { name, place, site, ended } of unresolved.slice(0, 500)) {
    const step = steps.get(name);
    const home = own(homes, name);
    const line = step && diagnostics.locate(step).line;
    if (step && ended) {
      const message = `The step ${name} (line ${line}) cannot be read here: it belongs to a branch, loop or hook that this is not in.`;
      diagnostics.error(
        place,
        'out_of_scope',
        message,
        'Name the branch or loop and read that; it carries the result out.',
      );
    } else if (step) {
      const fix = site.variables.has('Round')
        ? 'Move it earlier. In a loop, Feed holds the output of the pass before.'
        : 'Read it only after it has run. Agents, hooks and Memory cannot read the steps of the turn.';
      diagnostics.error(
        place,
        'read_too_early',
        `The step ${name} (line ${line}) has no output yet at this point.`,
        fix,
      );
    } else if (home) diagnostics.error(place, 'out_of_scope', `${name} can be read only ${home}.`);
    else {
      const readable = ['Feed', ...site.variables.keys(), ...site.names.flatMap((names) => [...names.keys()])];
      diagnostics.error(
        place,
        'unknown_name',
        `Nothing is named ${name}.`,
        suggest(name, readable, 'A path starts with one of'),
      );
    }
  }
}
