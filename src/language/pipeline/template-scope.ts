import { type Expression, variable } from '../../plan/expression.ts';
import { own } from '../../plan/json.ts';
import { pathText } from '../../plan/liquid-engine.ts';
import { closest, suggest } from '../../plan/suggest.ts';
import type { Place } from '../diagnostics.ts';
import { mapShape, type Shape } from '../shape.ts';
import { describeWrongPath, fixPath, followPath, type WrongPath } from './paths.ts';
import type { PathPart } from './references.ts';
import type { KnownStep, Site } from './site.ts';

/** Where a part of the path is written. */
type Locate = (part: number) => Place;

export const reservedRoots = ['input', 'steps', 'env'];

/** Keeps the size of a plan in proportion to its file. */
const mostStepsAtOnce = 200;
/** Looking for the name that was meant takes time for each name that there is. */
const mostCandidates = 200;

/** Gathers what one template mentions, and reports what it cannot have. */
export class TemplateScope {
  readonly secrets = new Map<string, () => Place>();
  readonly steps = new Map<string, KnownStep>();
  private readonly roots = new Map<string, Expression>();
  private readonly variables = new Set<string>();

  constructor(private readonly site: Site) {}

  /** Gives what is known of the value at `path`. */
  read(path: PathPart[], locate: Locate): Shape {
    const [root] = path;
    if (root === 'steps') return this.readStep(path, locate);
    if (root === 'env') this.readEnv(path[1], locate);
    else if (root === 'input') this.readInput(path, locate);
    else {
      const known = this.site.variables.get(String(root));
      if (known) this.roots.set(String(root), known.expression);
      else this.reportRoot(path, locate(0));
      return this.follow(known?.shape, { path, from: 1 }, locate);
    }
    return undefined;
  }

  get expression(): Expression {
    const entries = [...this.roots];
    const group = (key: string, names: string[], read: (name: string) => Expression): void => {
      if (names.length) entries.push([key, { op: 'Map', entries: names.map((name) => [name, read(name)]) }]);
    };
    group('steps', [...this.steps.keys()], (step) => ({ op: 'Result', step }));
    group('env', [...this.variables], (name) => variable('$variables', name));
    return { op: 'Map', entries };
  }

  private readInput(path: PathPart[], locate: Locate): void {
    this.roots.set('input', variable('Trigger'));
    const found = followPath(this.site.inputShape, path, 1);
    if ('shape' in found) return;
    // Only a warning, since a caller may pass keys that are not declared.
    this.site.diagnostics.warning(
      locate(found.at),
      'undeclared_input',
      `inputs does not declare ${pathText(path.slice(0, found.at + 1))}.`,
      fixPath(path, found),
    );
  }

  private readStep(path: PathPart[], locate: Locate): Shape {
    const { level } = this.site;
    const names = path[1] === undefined ? level.readableNames : [String(path[1])];
    if (names.length > mostStepsAtOnce) {
      const message = `A template may read steps as a whole only after ${mostStepsAtOnce} steps or fewer.`;
      this.site.diagnostics.error(locate(0), 'invalid_template', message, 'Name the steps that it needs.');
      return undefined;
    }
    for (const name of names) {
      const step = level.read(name);
      if (step) this.steps.set(name, step);
      else {
        level.awaitLater(name);
        reportUnreadable(name, locate(1), this.site);
      }
    }
    const step = path[1] === undefined ? undefined : this.steps.get(String(path[1]));
    if (!step) return undefined;
    const result = mapShape([
      ['output', step.shape],
      ['status', { type: 'string' }],
    ]);
    return this.follow(result, { path, from: 2, step }, locate);
  }

  private follow(shape: Shape, read: { path: PathPart[]; from: number; step?: KnownStep }, locate: Locate): Shape {
    const { path, from, step } = read;
    const found = followPath(shape, path, from);
    if ('shape' in found) return found.shape;
    const today = step && currentSpelling(path, found, step);
    const { diagnostics } = this.site;
    if (today) {
      diagnostics.error(locate(found.at), 'outdated', `output.${path[3]} is outdated.`, `Write ${pathText(today)}.`);
    } else {
      const isResult = step !== undefined && found.at === 2;
      diagnostics.error(
        locate(found.at),
        'unknown_field',
        describeWrongPath(path, found),
        isResult ? fixResultPath(path, found, step) : fixPath(path, found),
      );
    }
    return undefined;
  }

  private readEnv(name: PathPart, locate: Locate): void {
    const { deployment, diagnostics } = this.site;
    if (typeof name !== 'string' || !/^[A-Z][A-Z0-9_]*$/.test(name)) {
      const message = 'env takes a name that is written out, in capital letters, digits and _.';
      diagnostics.error(locate(0), 'unknown_variable', message, `Write env.${String(name ?? 'NAME').toUpperCase()}.`);
    } else if (deployment?.secrets.includes(name)) this.secrets.set(name, () => locate(0));
    else if (!deployment || own(deployment.variables, name) !== undefined) this.variables.add(name);
    else {
      const meant = closest(name, [...deployment.secrets, ...Object.keys(deployment.variables)]);
      const fix = meant ? `Did you mean ${meant}?` : `Add ${name} to Secrets or Variables in stepwell.yaml.`;
      diagnostics.error(locate(1), 'unknown_variable', `${name} is neither a secret nor a variable.`, fix);
    }
  }

  private reportRoot([root, ...rest]: PathPart[], place: Place): void {
    const { declared, variables, inputShape, diagnostics } = this.site;
    const name = String(root);
    const roots = [...reservedRoots, ...variables.keys()];
    let fix = suggest(name, roots, 'A path starts with one of');
    if (declared.has(name)) {
      fix = `Did you mean ${pathText(['steps', name, 'output', ...rest.slice(rest[0] === 'output' ? 1 : 0)])}?`;
    } else if (inputShape && 'shape' in followPath(inputShape, [name], 0)) {
      fix = `Did you mean ${pathText(['input', name, ...rest])}?`;
    }
    diagnostics.error(place, 'unknown_name', `There is no variable ${name} here.`, fix);
  }
}

export function reportUnreadable(name: string, place: Place, site: Site): void {
  const { diagnostics, declared, passed, level } = site;
  const written = declared.get(name);
  if (!written) {
    const fix = declared.size > mostCandidates ? undefined : suggest(name, declared.keys(), 'There are');
    diagnostics.error(place, 'unknown_step', `There is no step ${name}.`, fix);
  } else if (level.isOpen(name)) {
    diagnostics.error(place, 'later_step', `The step ${name} has not ended here, so it has no result yet.`);
  } else if (passed.has(name)) {
    const via = passed.get(name)?.via;
    const message = `The step ${name} is in a branch or a loop whose steps cannot be read from here.`;
    diagnostics.error(place, 'out_of_scope', message, via && `Once that has ended, read ${via}.`);
  } else {
    const message = `The step ${name} comes later, on line ${diagnostics.locate(written).line}.`;
    diagnostics.error(place, 'later_step', message, 'Move it above this step.');
  }
}

/** A path that goes wrong right after the step's name has most often lost its `.output`. */
function fixResultPath(path: PathPart[], wrong: WrongPath, step: KnownStep): string | undefined {
  const meant = [...path.slice(0, 2), 'output', ...path.slice(2)];
  const isSlip = closest(String(path[2]), wrong.fields) !== undefined;
  const found = followPath(step.shape, meant, 3);
  return !isSlip && 'shape' in found ? `Did you mean ${pathText(meant)}?` : fixPath(path, wrong);
}

function currentSpelling(path: PathPart[], { at }: WrongPath, { type }: KnownStep): PathPart[] | undefined {
  if (at !== 3) return undefined;
  if (type === 'ai.extract' && path[3] === 'extracted') return path.toSpliced(3, 1);
  return type.startsWith('ai.parse') && path[3] === 'markdown' ? path.with(3, 'text') : undefined;
}
