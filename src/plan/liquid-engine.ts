import { Context, filters, Liquid, type Template, toValue } from 'liquidjs';
import { breadthOf, spend } from './effort.ts';
import { isObject, type JsonObject } from './json.ts';
import { chargedFilter, chargedOperators, type Filter } from './liquid-effort.ts';
import { Memo } from './memo.ts';

export const liquidLimits = {
  /** Characters of one template. */
  source: 100_000,
  /** Characters and list items that one rendering may create. */
  size: 64_000_000,
  /** Tags and outputs that one rendering may run. Counted, since a clock would not replay. */
  work: 500_000,
};

/** Hashing needs `crypto`, which workflow code lacks. */
export const withheldFilters = ['sha256', 'hmac_sha256'];
/** These read files. */
export const withheldTags = ['include', 'render', 'layout', 'block'];

const dateFilters = ['date', 'date_to_xmlschema', 'date_to_rfc822', 'date_to_string', 'date_to_long_string'];
const localeFormats: Record<string, string> = {
  '%c': '%-m/%-d/%Y, %-I:%M:%S %p',
  '%x': '%-m/%-d/%Y',
  '%X': '%-I:%M:%S %p',
};

/** One rendering of one template. */
export class Rendering extends Context {
  /** The paths that led nowhere, and that no `default` filter made up for. */
  readonly missing: string[] = [];

  /** A `typed` rendering gives its one output as a value; any other gives text. */
  constructor(
    scope: JsonObject,
    readonly typed: boolean,
  ) {
    super(scope, liquid().options, { sync: true }, { liquid: liquid() });
    let work = 0;
    Object.defineProperty(this.renderLimit, 'check', {
      value: (): void => {
        spend(1);
        if (++work > liquidLimits.work) throw new Error(`it ran more than ${liquidLimits.work} tags and outputs`);
      },
    });
    const use = this.memoryLimit.use.bind(this.memoryLimit);
    this.memoryLimit.use = (size: number): void => {
      use(size);
      spend(size > 0 ? size / 32 : 0);
    };
  }

  override readProperty(...[holder, key]: Parameters<Context['readProperty']>): unknown {
    if (key === 'size' && isObject(holder)) spend(breadthOf(holder) / 4);
    return super.readProperty(holder, key);
  }

  override _get(path: Parameters<Context['_get']>[0]): unknown {
    const value = super._get(path);
    if (value === undefined) this.missing.push(pathText(path.map(toValue)));
    return value;
  }
}

let engine: Liquid | undefined;
const parsed = new Memo<Template[]>(2000);

export function liquid(): Liquid {
  engine ??= createEngine();
  return engine;
}

/** Throws Liquid's own error, which holds the position of the mistake. */
export function parseLiquid(source: string): Template[] {
  return parsed.get(source, () => liquid().parse(source));
}

/** A path as it is written in a template. */
export function pathText(path: readonly unknown[]): string {
  return path
    .map((part, i) =>
      typeof part === 'string' && /^[\p{L}_][\p{L}\d_-]*$/u.test(part)
        ? `${i ? '.' : ''}${part}`
        : `[${JSON.stringify(part ?? null)}]`,
    )
    .join('');
}

function createEngine(): Liquid {
  const created = new Liquid({
    timezoneOffset: 0,
    locale: 'en-US',
    strictFilters: true,
    ownPropertyOnly: true,
    relativeReference: false,
    parseLimit: liquidLimits.source,
    memoryLimit: liquidLimits.size,
    operators: chargedOperators,
    outputEscape: emit as (value: unknown) => string,
  });
  for (const name of withheldFilters) delete created.filters[name];
  for (const name of withheldTags) delete created.tags[name];
  for (const name of dateFilters) created.registerFilter(name, hostless(filters[name] as Filter));
  created.registerFilter('default', function (value, ...rest) {
    if (value === undefined && this.context instanceof Rendering) this.context.missing.pop();
    return (filters.default as Filter).call(this, value, ...rest);
  });
  for (const [name, filter] of Object.entries(created.filters)) {
    if (typeof filter === 'function') created.registerFilter(name, chargedFilter(name, filter));
  }
  return created;
}

function emit(this: ThisParameterType<Filter>, output: unknown): unknown {
  const value: unknown = toValue(output);
  if (this.context instanceof Rendering && this.context.typed) return value;
  const text = typeof value === 'object' && value !== null ? JSON.stringify(value) : String(finite(value) ?? '');
  this.context.memoryLimit.use(text.length);
  return text;
}

/** JSON has no place for what a division by zero gives. */
export function finite(value: unknown): unknown {
  if (typeof value === 'number' && !Number.isFinite(value)) throw new Error(`it gives ${value}, which is not a number`);
  return value;
}

/** Keeps the host's zone and locale out of a date filter, so that every worker renders the same text. */
function hostless(filter: Filter): Filter {
  return function (value, format, ...rest) {
    const fixed =
      typeof format === 'string' ? format.replace(/%[%cxX]/g, (code) => localeFormats[code] ?? code) : format;
    return filter.call(this, typeof value === 'string' ? inUtc(value) : value, fixed, ...rest);
  };
}

function inUtc(text: string): string {
  const isZoned = /:\d\d(\.\d+)?\s*([AP]M\s*)?(Z|[+-]\d\d|UT|GMT|[ECMP][SD]T)/i.test(text);
  if (isZoned || /^(\d+|\d{4}-\d\d(-\d\d)?)$/.test(text)) return text;
  const time = Date.parse(/\dT\d/.test(text) ? `${text}Z` : `${text} UTC`);
  return Number.isNaN(time) ? text : new Date(time).toISOString();
}
