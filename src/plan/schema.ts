import type { ErrorObject, ValidateFunction } from 'ajv';
import { metered, mostEffort, TooMuchWork } from './effort.ts';
import { messageOf } from './failure.ts';
import { keysOf } from './field-path.ts';
import { copy, type Json, type JsonObject } from './json.ts';
import { Memo } from './memo.ts';
import { compilePattern } from './pattern.ts';
import { compileSchema, isPlainSchema, metaErrorOf } from './schema-compiler.ts';
import { mapSubschemas } from './subschemas.ts';

export interface Problem {
  /** A path such as `items[0].price`; empty for the whole value. */
  field: string;
  code: 'missing_required' | 'type_mismatch' | 'enum_mismatch' | 'file_required' | 'array_length' | 'invalid_value';
  /** A sentence that names the field. */
  message: string;
}

const shownProblems = 10;

interface Compiled {
  text: string;
  hasDefaults: boolean;
  /** Finds every problem. */
  thorough: ValidateFunction;
  /** Stops at the first. */
  hasty?: ValidateFunction;
}

type Checked = { value: Json; problems: Problem[] };
type Mistake = { path: string[]; message: string };

const byText = new Memo<Compiled>(2000);
const byIdentity = new WeakMap<object, Compiled>();

function compile(schema: object): Compiled {
  const known = byIdentity.get(schema);
  if (known) return known;
  const text = JSON.stringify(schema);
  const compiled = byText.get(text, () => ({
    text,
    hasDefaults: text.includes('"default"'),
    thorough: compileSchema(text, true),
  }));
  byIdentity.set(schema, compiled);
  return compiled;
}

/** Why `schema` is not a usable JSON Schema, with the path of the mistake; undefined if it is one. */
export function schemaMistake(schema: object): Mistake | undefined {
  try {
    const error = metaErrorOf(schema);
    if (error) return { path: keysOf(error.instancePath), message: problemOf(error).message };
    const [mistake] = patternMistakes(schema as JsonObject, []);
    if (!mistake && !isPlainSchema(schema as JsonObject)) compile(schema);
    return mistake;
  } catch (error) {
    return { path: [], message: messageOf(error) };
  }
}

function patternMistakes(schema: JsonObject, path: string[]): Mistake[] {
  const mistakes: Mistake[] = [];
  try {
    if (typeof schema.pattern === 'string') compilePattern(schema.pattern);
  } catch (error) {
    mistakes.push({ path: [...path, 'pattern'], message: messageOf(error).replace(/^The/, 'the').slice(0, -1) });
  }
  mapSubschemas(schema, (part, ...keys) => {
    mistakes.push(...patternMistakes(part, [...path, ...keys]));
    return part;
  });
  return mistakes;
}

/** Checks a value, and gives it back with the schema's defaults filled in. The value passed is never changed. */
export function conform(schema: object, value: Json): Checked {
  try {
    const compiled = compile(schema);
    return metered(() => check(compiled, value));
  } catch (error) {
    const reason = error instanceof TooMuchWork ? 'it would take longer than one step may compute' : messageOf(error);
    const message = `The value could not be checked against its schema: ${reason}`;
    return { value, problems: [{ field: '', code: 'invalid_value', message }] };
  }
}

function check(compiled: Compiled, given: Json): Checked {
  const run = (validate: ValidateFunction): Checked => {
    const value = compiled.hasDefaults ? copy(given) : given;
    const problems = validate(value) ? [] : problemsOf(validate.errors ?? []);
    // The validator outlives this run, and its errors hold the value.
    validate.errors = null;
    return { value, problems };
  };
  try {
    return metered(() => run(compiled.thorough), { most: mostEffort / 4 });
  } catch (error) {
    if (!(error instanceof TooMuchWork)) throw error;
    // Going on past a problem walks every alternative of a tree to its leaves, and lists each row of a wrong table.
    compiled.hasty ??= compileSchema(compiled.text, false);
    return run(compiled.hasty);
  }
}

export function describeProblems(problems: Problem[]): string {
  const shown = problems.slice(0, shownProblems).map((problem) => problem.message);
  if (problems.length > shownProblems) shown.push(`and ${problems.length - shownProblems} more`);
  return shown.join('; ');
}

function problemsOf(errors: ErrorObject[]): Problem[] {
  // The failure of every alternative is noise beside the one error that says that none matched.
  const telling = errors.filter((error) => !/\/(anyOf|oneOf)\/\d+\//.test(error.schemaPath) && error.keyword !== 'if');
  return (telling.length ? telling : errors).map(problemOf);
}

function problemOf(error: ErrorObject): Problem {
  const extra: unknown = error.params.missingProperty ?? error.params.additionalProperty;
  const isFile = error.parentSchema?.format === 'file';
  const path =
    typeof extra === 'string' && !isFile ? [...keysOf(error.instancePath), extra] : keysOf(error.instancePath);
  const field = path.map((part, i) => (/^\d+$/.test(part) ? `[${part}]` : i ? `.${part}` : part)).join('');
  const problem = (code: Problem['code'], text: string): Problem => ({
    field,
    code,
    message: `${field || 'the value'} ${text}`,
  });
  if (isFile) return problem('file_required', 'must be a file');
  switch (error.keyword) {
    case 'required':
      return problem('missing_required', 'is required');
    case 'additionalProperties':
      return problem('invalid_value', 'is not a known field');
    case 'type':
      return problem('type_mismatch', `must be ${[error.params.type].flat().join(' or ')}, not ${typeOf(error.data)}`);
    case 'enum':
      return problem('enum_mismatch', `must be one of ${JSON.stringify(error.params.allowedValues).slice(1, -1)}`);
    case 'const':
      return problem('enum_mismatch', `must be ${JSON.stringify(error.params.allowedValue)}`);
    case 'minItems':
    case 'maxItems':
      return problem('array_length', String(error.message));
    case 'minProperties':
    case 'maxProperties':
      return problem('invalid_value', fieldCountText(error));
    case 'anyOf':
    case 'oneOf':
      return problem('invalid_value', 'must match one of its allowed forms');
    default:
      return problem('invalid_value', String(error.message));
  }
}

function fieldCountText({ keyword, params: { limit }, parentSchema }: ErrorObject): string {
  const bound = keyword === 'minProperties' ? 'least' : 'most';
  const names = parentSchema?.additionalProperties === false ? Object.keys(parentSchema.properties ?? {}) : [];
  const what = names.length ? `of the fields ${names.join(', ')}` : limit === 1 ? 'field' : 'fields';
  return `must have at ${bound} ${limit} ${what}`;
}

export function typeOf(value: unknown): string {
  if (value === null) return 'null';
  return Array.isArray(value) ? 'array' : typeof value;
}
