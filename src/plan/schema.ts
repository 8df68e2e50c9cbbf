import { Ajv, type ErrorObject, type Options, type ValidateFunction } from 'ajv';
import { Ajv2020 } from 'ajv/dist/2020.js';
import addFormats from 'ajv-formats';
import { RE2JS } from 're2js';
import { messageOf } from './failure.ts';
import { copy, type Json } from './json.ts';

export interface Problem {
  /** A path such as `items[0].price`; empty for the whole value. */
  field: string;
  code: 'missing_required' | 'type_mismatch' | 'enum_mismatch' | 'file_required' | 'array_length' | 'invalid_value';
  /** A sentence that names the field. */
  message: string;
}

const cacheLimit = 2000;
const shownProblems = 10;

/** Patterns in users' schemas run in linear time. */
const regExp = Object.assign(
  (pattern: string) => {
    const compiled = RE2JS.compile(RE2JS.translateRegExp(pattern));
    return { test: (text: string): boolean => compiled.matcher(text).find(), toString: (): string => pattern };
  },
  { code: 're2js' },
);

const options: Options = {
  allErrors: true,
  strict: false,
  useDefaults: true,
  ownProperties: true,
  verbose: true,
  logger: false,
  validateSchema: false,
  addUsedSchema: false,
  code: { regExp, optimize: false },
};

interface Compiled {
  validate: ValidateFunction;
  hasDefaults: boolean;
}

let compilers: { draft7?: Ajv; draft2020?: Ajv } = {};
const byText = new Map<string, Compiled>();
const byIdentity = new WeakMap<object, Compiled>();

function compilerFor(schema: object, text: string): Ajv {
  const declared = '$schema' in schema ? String(schema.$schema) : '';
  const modern = declared
    ? !declared.includes('draft-0')
    : /"(prefixItems|unevaluated\w+|dependentRequired)"/.test(text);
  const draft = modern ? 'draft2020' : 'draft7';
  compilers[draft] ??= addFormats.default(modern ? new Ajv2020(options) : new Ajv(options)).addFormat('file', true);
  return compilers[draft];
}

function compile(schema: object): Compiled {
  const known = byIdentity.get(schema);
  if (known) return known;
  const text = JSON.stringify(schema);
  let compiled = byText.get(text);
  if (!compiled) {
    if (byText.size >= cacheLimit) {
      byText.clear();
      compilers = {};
    }
    // `$async` would make the validator answer with a promise, which reads as a pass.
    const validate = compilerFor(schema, text).compile({ ...JSON.parse(text), $async: false });
    compiled = { validate, hasDefaults: text.includes('"default"') };
    byText.set(text, compiled);
  }
  byIdentity.set(schema, compiled);
  return compiled;
}

/** Why `schema` is not a usable JSON Schema, with the path of the mistake; undefined if it is one. */
export function schemaMistake(schema: object): { path: string[]; message: string } | undefined {
  try {
    const compiler = compilerFor(schema, JSON.stringify(schema));
    if (!compiler.validateSchema({ ...schema, $schema: undefined })) {
      const [error] = compiler.errors ?? [];
      if (error) return { path: pathOf(error), message: problemOf(error).message };
    }
    compile(schema);
    return undefined;
  } catch (error) {
    return { path: [], message: messageOf(error) };
  }
}

/** Checks a value, and gives it back with the schema's defaults filled in. The value passed is never changed. */
export function conform(schema: object, value: Json): { value: Json; problems: Problem[] } {
  try {
    const { validate, hasDefaults } = compile(schema);
    const filled = hasDefaults ? copy(value) : value;
    return { value: filled, problems: validate(filled) ? [] : problemsOf(validate.errors ?? []) };
  } catch (error) {
    const message = `The value could not be checked against its schema: ${messageOf(error)}`;
    return { value, problems: [{ field: '', code: 'invalid_value', message }] };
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

function pathOf(error: ErrorObject): string[] {
  return error.instancePath
    .split('/')
    .slice(1)
    .map((part) => part.replaceAll('~1', '/').replaceAll('~0', '~'));
}

function problemOf(error: ErrorObject): Problem {
  const extra: unknown = error.params.missingProperty ?? error.params.additionalProperty;
  const isFile = error.parentSchema?.format === 'file';
  const path = typeof extra === 'string' && !isFile ? [...pathOf(error), extra] : pathOf(error);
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
    case 'anyOf':
    case 'oneOf':
      return problem('invalid_value', 'must match one of its allowed forms');
    default:
      return problem('invalid_value', String(error.message));
  }
}

export function typeOf(value: unknown): string {
  if (value === null) return 'null';
  return Array.isArray(value) ? 'array' : typeof value;
}
