import { messageOf } from '../../plan/failure.ts';
import { isObject, type Json } from '../../plan/json.ts';
import { conform, describeProblems } from '../../plan/schema.ts';
import { suggest } from '../../plan/suggest.ts';
import { valueProblem } from '../../plan/value-size.ts';
import type { Listing } from '../../store/datasets.ts';
import { isUnsafePath } from './layout.ts';
import { type ExpectedError, expectedErrorSchema, type Meta, metaSchema } from './meta.ts';

export interface Example {
  input: Json;
  /** At most one of these two is there. */
  expected?: Json;
  expectedError?: ExpectedError;
  meta: Meta;
  /** By their paths within the example. */
  files: Listing;
}

/** A mistake in one example, which fails that example alone. */
export class BrokenExample extends Error {}

export const namePattern = /^[a-z0-9][a-z0-9_-]{0,63}$/;
export const nameRule =
  "An example's name is up to 64 small letters, digits, - and _, and starts with a letter or digit.";

const older = { input: 'input/arguments.json', output: 'expected/output.json', error: 'expected/error.json' };
const jsonFiles = ['input.json', 'expected.json', 'meta.json'];

/** Reads one example. `load` gives the content that has a hash. */
export async function readExample(
  name: string,
  files: Listing,
  load: (hash: string) => Promise<Buffer>,
): Promise<Example> {
  if (!namePattern.test(name)) throw new BrokenExample(nameRule);
  const stray = [...files.keys()].find((path) => /^[^/]*\.json(\.txt)?$/i.test(path) && !jsonFiles.includes(path));
  if (stray) throw new BrokenExample(`${stray} is not a file of an example. ${suggest(stray, jsonFiles) ?? ''}`.trim());
  const read = async (path: string): Promise<Json | undefined> => {
    const hash = files.get(path);
    return hash === undefined ? undefined : parse(path, await load(hash));
  };

  const isOlder = !files.has('input.json') && files.has(older.input);
  const written = await read(isOlder ? older.input : 'input.json');
  if (written === undefined) throw new BrokenExample('It has no input.json.');
  const input = isOlder ? withArgumentFiles(written, files) : written;
  const meta = checked<Meta>('meta.json', metaSchema, (await read('meta.json')) ?? {});
  const used = new Set([...filesIn(input, 'input/', files), ...filesIn((meta.turns ?? []) as Json, 'input/', files)]);
  const unused = [...files.keys()].find((path) => path.startsWith('input/') && !used.has(path));
  if (unused && !isOlder) throw new BrokenExample(`input.json does not use ${unused}. Write { "$file": "${unused}" }.`);

  const error = files.has('expected.json') ? undefined : await read(older.error);
  const expected = error ? { $error: error } : await read(files.has('expected.json') ? 'expected.json' : older.output);
  if (!isObject(expected) || !Object.hasOwn(expected, '$error')) {
    filesIn(expected ?? null, 'expected/', files);
    return { input, expected, meta, files };
  }
  if (Object.keys(expected).length > 1) throw new BrokenExample('expected.json must hold $error alone, or an output.');
  return { input, expectedError: checked('$error', expectedErrorSchema, expected.$error ?? null), meta, files };
}

function parse(path: string, bytes: Buffer): Json {
  let value: Json;
  try {
    value = JSON.parse(new TextDecoder('utf-8', { fatal: true }).decode(bytes)) as Json;
  } catch (error) {
    const why = error instanceof SyntaxError ? `is not JSON: ${messageOf(error)}` : 'is not UTF-8. Save it as UTF-8';
    throw new BrokenExample(`${path} ${why}.`);
  }
  const tooDeep = valueProblem(value, Number.POSITIVE_INFINITY);
  if (tooDeep) throw new BrokenExample(`${path} ${tooDeep}.`);
  return value;
}

function checked<T>(label: string, schema: object, value: Json): T {
  const { problems } = conform(schema, value);
  if (problems.length) throw new BrokenExample(`${label} is not valid: ${describeProblems(problems)}.`);
  return value as T;
}

/** The path in a `{ $file }`. */
export function pathOf(value: Json | undefined): string | undefined {
  return isObject(value) && typeof value.$file === 'string' ? value.$file : undefined;
}

/** The files that a value names, each of which must be in `folder`. */
export function filesIn(value: Json, folder: string, files: Listing): string[] {
  if (typeof value !== 'object' || value === null) return [];
  const path = pathOf(value);
  if (path === undefined) return Object.values(value).flatMap((part) => filesIn(part, folder, files));
  if (isUnsafePath(path) || !path.startsWith(folder)) {
    throw new BrokenExample(
      `The $file ${JSON.stringify(path)} must be a path under ${folder}, with no .. or backslash.`,
    );
  }
  if (!files.has(path)) throw new BrokenExample(`The file ${path} is missing.`);
  return [path];
}

/** In the older layout, the files in `input/<argument>/` are that argument. */
function withArgumentFiles(input: Json, files: Listing): Json {
  const byArgument = new Map<string, Json[]>();
  for (const path of [...files.keys()].sort()) {
    const argument = /^input\/([^/]+)\//.exec(path)?.[1];
    if (argument) byArgument.set(argument, [...(byArgument.get(argument) ?? []), { $file: path }]);
  }
  const added = Array.from(byArgument, ([argument, list]) => [argument, list.length === 1 ? list[0] : list]);
  return isObject(input) ? { ...Object.fromEntries(added), ...input } : input;
}
