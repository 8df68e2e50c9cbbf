import { existsSync, readFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { type Document, isMap, isNode, isScalar, isSeq, LineCounter, parseDocument, visit } from 'yaml';
import { parseDuration } from '../plan/duration.ts';
import { messageOf } from '../plan/failure.ts';
import { type Json, own } from '../plan/json.ts';
import { conform } from '../plan/schema.ts';
import { closest } from '../plan/suggest.ts';
import { ConfigError, type ConfigProblem } from './error.ts';
import { configSchema, type WrittenConfig } from './schema.ts';

interface Shape {
  properties?: Record<string, object>;
  additionalProperties?: object | boolean;
}

export function readText(path: string): string {
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(path));
  } catch (error) {
    const reasons: Record<string, string> = {
      ENOENT: 'There is no such file.',
      ERR_ENCODING_INVALID_ENCODED_DATA: 'The file is not UTF-8. Save it as UTF-8.',
    };
    const message = own(reasons, String((error as NodeJS.ErrnoException).code)) ?? messageOf(error);
    throw new ConfigError([{ source: path, message }]);
  }
}

/**
 * `stepwell.yaml`, and the mistakes found in it. A value that breaks the schema is reported and left out of `written`,
 * so that the rest can still be checked. Fields are named as in `Providers.local.Kind` and `Secrets[0]`.
 */
export class ConfigFile {
  readonly problems: ConfigProblem[] = [];
  readonly written: WrittenConfig = {};
  private readonly lines = new LineCounter();
  private readonly places = new Map<string, { offset: number; drop(): void }>();
  private readonly reported = new Set<string>();

  /** With no path, it stands for an empty file. */
  constructor(readonly path: string | undefined) {
    if (path === undefined) return;
    const text = readText(path).replace(/\r\n?/g, '\n');
    const document = parseDocument(text, { lineCounter: this.lines, prettyErrors: false, merge: true });
    // The parser blames a neighbouring line for these, and they cannot be seen.
    const unseen = text.search(document.errors.length ? /^ *[\t\u00A0]|(?<=:)\u00A0/m : /(?<=^[\w -]+:)\u00A0/m);
    if (unseen >= 0) this.reportAt(unseen, 'This line has a tab or a no-break space where YAML needs plain spaces.');
    else for (const error of document.errors) this.reportAt(error.pos[0], error.message);
    if (document.contents && !isMap(document.contents) && String(document.contents) !== 'null') {
      this.reportAt(0, 'The file must be a map of settings, such as Models and Providers.');
    }
    if (this.problems.length) throw new ConfigError(this.problems);
    keepSpelling(document);
    this.index(document.contents, '', configSchema);
    for (const { field, message } of conform(configSchema, this.valueOf(document)).problems) {
      this.report(field, `${message}.`);
      this.places.get(field)?.drop();
    }
    this.written = this.valueOf(document) as WrittenConfig;
  }

  /** A field is reported once. One that is absent is shown at the entry that should hold it. */
  report(field: string, message: string): void {
    if (this.reported.has(field)) return;
    this.reported.add(field);
    let known = field;
    while (known && !this.places.has(known)) known = known.slice(0, Math.max(known.lastIndexOf('.'), 0));
    this.reportAt(this.places.get(known)?.offset ?? 0, message);
  }

  duration(field: string, written: string): number {
    const ms = parseDuration(written);
    if (!ms) this.report(field, `${field} must be a duration above zero, such as PT30S, 5m or 2h, not "${written}".`);
    return ms ?? 0;
  }

  url(field: string, written: string): string {
    if (!isHttpUrl(written)) this.report(field, `${field} must be a URL that starts with http:// or https://.`);
    return written;
  }

  /** Paths are relative to the file. */
  existingPath(field: string, written: string): string {
    const path = resolve(dirname(this.path ?? '.'), written);
    if (!existsSync(path)) this.report(field, `${field} names ${path}, which does not exist.`);
    return path;
  }

  private reportAt(offset: number, message: string): void {
    const { line, col } = this.lines.linePos(offset);
    this.problems.push({ source: this.path ?? 'stepwell.yaml', line, column: col, message });
  }

  private valueOf(document: Document): Json {
    try {
      return JSON.parse(JSON.stringify(document.toJS() ?? {}));
    } catch (error) {
      this.reportAt(0, messageOf(error));
      throw new ConfigError(this.problems);
    }
  }

  private index(node: unknown, field: string, shape: Shape): void {
    if (isSeq(node)) {
      for (const [i, item] of node.items.entries()) {
        const drop = (): void => void node.items.splice(node.items.indexOf(item) >>> 0, 1);
        this.places.set(`${field}[${i}]`, { offset: offsetOf(item), drop });
      }
    }
    if (!isMap(node)) return;
    for (const pair of [...node.items]) {
      if (isScalar(pair.key) && pair.key.source === '<<') continue;
      const key = String(pair.key);
      const inner = field ? `${field}.${key}` : key;
      const drop = (): void => void node.delete(pair.key);
      this.places.set(inner, { offset: offsetOf(pair.key), drop });
      const innerShape = own(shape.properties ?? {}, key) ?? shape.additionalProperties;
      if (innerShape === false) this.reportUnknown(field, key, Object.keys(shape.properties ?? {}));
      // A section whose entries are all commented out is an empty one.
      if (innerShape === false || (!field && isScalar(pair.value) && pair.value.value === null)) drop();
      else if (typeof innerShape === 'object') this.index(pair.value, inner, innerShape);
    }
  }

  private reportUnknown(field: string, key: string, known: string[]): void {
    const prefix = field && `${field}.`;
    const likely = closest(key, known);
    const hint = likely ? `Did you mean ${likely}?` : `The settings here are ${known.join(', ')}.`;
    this.report(prefix + key, `${prefix}${key} is not a setting. ${hint}`);
    // That the intended key is missing is the same mistake.
    if (likely && !this.places.has(prefix + likely)) this.reported.add(prefix + likely);
  }
}

export function isHttpUrl(text: string): boolean {
  return /^https?:\/\//i.test(text) && URL.canParse(text);
}

function offsetOf(node: unknown): number {
  return (isNode(node) && node.range?.[0]) || 0;
}

/** Variables and arguments are text, so `007` and `1.10` stay as they were typed. */
function keepSpelling(document: Document): void {
  const keep = (node: unknown): void => {
    if (isScalar(node) && node.value !== null && node.source !== undefined) node.value = node.source;
  };
  visit(document, {
    Pair(_, { key, value }) {
      if (isSeq(value) && String(key) === 'Args') value.items.forEach(keep);
      if (isMap(value) && ['Variables', 'Env', 'Headers'].includes(String(key))) {
        for (const item of value.items) keep(item.value);
      }
    },
  });
}
