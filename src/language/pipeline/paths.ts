import { pathText } from '../../plan/liquid-engine.ts';
import { closest, suggest } from '../../plan/suggest.ts';
import { asShape, describeTypes, mayBe, type Shape, walkShape } from '../shape.ts';
import type { PathPart } from './references.ts';

export type PathCheck = { shape: Shape } | WrongPath;

export interface WrongPath {
  /** `path[at]` cannot exist. */
  at: number;
  fields: string[];
  types: string[];
  /** The shape in which it was looked for. */
  within: Shape;
}

const searchLimit = 500;

/** Follows `path` from its part `from`, knowing Liquid's `size`, `first` and `last`. */
export function followPath(root: Shape, path: readonly PathPart[], from: number): PathCheck {
  let shape = root;
  for (let at = from; at < path.length && shape; at++) {
    const part = path[at];
    if (part === undefined) return { shape: undefined };
    let walk = walkShape(shape, [part]);
    if (!walk.found && part === 'size') return { shape: undefined };
    if (!walk.found && typeof part === 'number') walk = walkShape(shape, [String(part)]);
    const isIndex = part === 'first' || part === 'last' || /^\d+$/.test(String(part));
    if (!walk.found && isIndex && mayBe(shape, ['array'])) walk = walkShape(shape, [0]);
    if (!walk.found) return { at, fields: walk.fields, types: walk.types, within: shape };
    shape = walk.shape;
  }
  return { shape };
}

export function describeWrongPath(path: readonly PathPart[], { at, types }: WrongPath): string {
  const kind = types.length && !types.includes('object') ? ` is ${describeTypes(types)}, so it` : '';
  return `${pathText(path.slice(0, at))}${kind} has no field ${path[at]}.`;
}

/** The path that was probably meant, else the fields that exist. */
export function fixPath(path: readonly PathPart[], wrong: WrongPath): string | undefined {
  const [before, part, after] = [path.slice(0, wrong.at), String(path[wrong.at]), path.slice(wrong.at + 1)];
  const near = part === 'length' && wrong.types.length ? 'size' : closest(part, wrong.fields);
  const withoutIt = after.length && wrong.fields.includes(String(after[0])) ? [] : undefined;
  const meant = near !== undefined ? [near] : (withoutIt ?? search(wrong.within, part));
  if (meant) return `Did you mean ${pathText([...before, ...meant, ...after])}?`;
  return part === 'output' && !after.length
    ? `Did you mean ${pathText(before)}?`
    : suggest(part, wrong.fields, 'It has');
}

/** The shortest way down to a field of this name, or failing that of one like it. */
function search(root: Shape, name: string): PathPart[] | undefined {
  const queue: { shape: Shape; path: PathPart[] }[] = [{ shape: root, path: [] }];
  for (const { shape, path } of queue) {
    if (path.at(-1) === name) return path;
    if (queue.length > searchLimit) continue;
    for (const [key, inner] of Object.entries(asShape(shape?.properties) ?? {})) {
      queue.push({ shape: asShape(inner), path: [...path, key] });
    }
    if (shape?.items) queue.push({ shape: asShape(shape.items), path: [...path, 0] });
  }
  const near = closest(
    name,
    queue.map(({ path }) => String(path.at(-1) ?? '')),
  );
  return near === undefined ? undefined : queue.find(({ path }) => path.at(-1) === near)?.path;
}
