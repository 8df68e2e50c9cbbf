import { isObject, type Json, type JsonObject } from '../plan/json.ts';
import type { Place } from './diagnostics.ts';

export interface Written extends Place {
  /** For a scalar, its text in the file, quotes and all. */
  raw?: string;
  /** Where its key is, if it is in a map. */
  key?: Place;
}

type Members = ReadonlyMap<string, YamlNode> | readonly YamlNode[];

/** A value of a YAML file that knows where it was written. Reading it as the wrong type gives nothing. */
export class YamlNode implements Place {
  readonly offset: number;
  /** Where its key is; its own place if it has none. */
  readonly key: Place;

  constructor(
    readonly value: Json,
    private readonly written: Written,
    private readonly members: Members = [],
  ) {
    this.offset = written.offset;
    this.key = written.key ?? { offset: written.offset };
  }

  get text(): string | undefined {
    return typeof this.value === 'string' ? this.value : undefined;
  }

  get number(): number | undefined {
    return typeof this.value === 'number' ? this.value : undefined;
  }

  get boolean(): boolean | undefined {
    return typeof this.value === 'boolean' ? this.value : undefined;
  }

  get map(): JsonObject | undefined {
    return isObject(this.value) ? this.value : undefined;
  }

  /** A scalar as it was typed, so that `1.10` or `007` keeps its digits. */
  get raw(): string | undefined {
    return this.written.raw;
  }

  get items(): readonly YamlNode[] {
    return Array.isArray(this.members) ? this.members : [];
  }

  /** In the order of the file. */
  get entries(): [string, YamlNode][] {
    return this.members instanceof Map ? [...this.members] : [];
  }

  get(key: string): YamlNode | undefined {
    return this.members instanceof Map ? this.members.get(key) : undefined;
  }

  /** The node at `path`, or the last one on the way that exists. */
  at(path: readonly (string | number)[]): YamlNode {
    const [first, ...rest] = path;
    if (first === undefined) return this;
    return (this.get(String(first)) ?? this.items[Number(first)])?.at(rest) ?? this;
  }

  /** The same value under another key, as an alias gives it. */
  under(key: Place | undefined): YamlNode {
    return new YamlNode(this.value, { ...this.written, key }, this.members);
  }
}
