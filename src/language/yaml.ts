import { isAlias, isMap, isScalar, isSeq, type ParsedNode, type Scalar, type YAMLMap } from 'yaml';
import type { Json } from '../plan/json.ts';
import { type Diagnostics, type Place, startOfFile } from './diagnostics.ts';
import { YamlNode } from './yaml-node.ts';
import { oddSpace, parseSyntax, unmask } from './yaml-syntax.ts';

export const maxFileSize = 1024 * 1024;
const maxExpandedSize = 4 * maxFileSize;
const maxDepth = 200;
const sizeOfNode = 8;

/** Reads `diagnostics.text`. Gives nothing if the file is too broken for further checks. */
export function parseYaml(diagnostics: Diagnostics): YamlNode | undefined {
  const { text } = diagnostics;
  if (text.length > maxFileSize) {
    diagnostics.error(startOfFile, 'file_too_large', 'The file is larger than the limit of 1 MB.');
    return undefined;
  }
  if (text.includes('\0')) {
    const place = { offset: text.indexOf('\0') };
    diagnostics.error(place, 'bad_encoding', 'The file holds a NUL character.', 'Save it as UTF-8 text.');
    return undefined;
  }
  const document = parseSyntax(diagnostics);
  if (!document) return undefined;
  const reader = new Reader(diagnostics);
  const root = reader.read(document.contents, undefined, 0);
  return reader.refused ? undefined : root;
}

/** Turns the parser's tree into `YamlNode`s, counting each alias at the size and depth of what it stands for. */
class Reader {
  refused = false;
  private size = 0;
  private deepest = 0;
  private readonly anchors = new Map<string, { node: YamlNode; size: number; height: number }>();

  constructor(private readonly diagnostics: Diagnostics) {}

  read(parsed: ParsedNode | null, key: Place | undefined, depth: number): YamlNode {
    const place = { offset: parsed?.range[0] ?? key?.offset ?? 0, key };
    const nothing = new YamlNode(null, place);
    if (!parsed || this.refused) return nothing;
    if (isAlias(parsed)) {
      const anchor = this.anchors.get(parsed.source);
      if (anchor) return this.grow(place, anchor.size, depth + anchor.height) ? anchor.node.under(key) : nothing;
      this.refuse(
        place,
        'yaml_syntax',
        `No anchor &${parsed.source} ends before this alias. Text that starts with * needs quotes.`,
      );
      return nothing;
    }
    const [sizeBefore, deepestBefore] = [this.size, this.deepest];
    this.deepest = 0;
    if (!this.grow(place, sizeOfNode, depth)) return nothing;
    let node: YamlNode;
    if (isMap(parsed)) {
      const members = this.members(parsed, depth);
      node = new YamlNode(Object.fromEntries([...members].map(([name, { value }]) => [name, value])), place, members);
    } else if (isSeq(parsed)) {
      const items = parsed.items.map((item) => this.read(item, undefined, depth + 1));
      node = new YamlNode(
        items.map(({ value }) => value),
        place,
        items,
      );
    } else {
      const raw = this.diagnostics.text.slice(parsed.range[0], parsed.range[1]);
      this.size += raw.length;
      node = new YamlNode(this.scalar(parsed, place), { offset: raw ? place.offset : (key ?? place).offset, key, raw });
    }
    if (parsed.anchor)
      this.anchors.set(parsed.anchor, { node, size: this.size - sizeBefore, height: this.deepest - depth });
    this.deepest = Math.max(this.deepest, deepestBefore);
    return node;
  }

  private members(map: YAMLMap.Parsed, depth: number): Map<string, YamlNode> {
    const members = new Map<string, YamlNode>();
    const merged: YamlNode[] = [];
    for (const pair of map.items) {
      const name = isScalar(pair.key) ? String(pair.key.value ?? '') : '';
      const key = { offset: (pair.key ?? map).range[0] };
      this.size += name.length;
      const isPlain = isScalar(pair.key) && pair.key.type === 'PLAIN';
      if (isPlain && oddSpace.pattern.test(name)) this.refuse(key, 'yaml_syntax', oddSpace.message, oddSpace.fix);
      const node = this.read(pair.value, key, depth + 1);
      const first = members.get(name);
      if (name === '<<' && (node.map || node.items.length)) merged.push(node, ...node.items);
      else if (!first) members.set(name, node);
      else {
        const message = `The key ${name} is already set on line ${this.diagnostics.locate(first.key).line}.`;
        this.diagnostics.error(key, 'duplicate_key', message, 'Remove one of them.');
      }
    }
    for (const [name, node] of merged.flatMap((source) => source.entries)) {
      if (!members.has(name)) members.set(name, node);
    }
    return members;
  }

  private scalar({ value, source }: Scalar.Parsed, place: Place): Json {
    if (typeof value === 'string') return this.diagnostics.hasErrors ? unmask(value) : value;
    if (typeof value !== 'number') return typeof value === 'boolean' ? value : null;
    const fix = 'If it is meant as text, put it in quotes.';
    if (!Number.isFinite(value)) {
      this.diagnostics.error(place, 'invalid_value', `${source} is not a number that JSON can hold.`, fix);
      return 0;
    }
    if (/^[-+]?(0\d+|\d{16,})$/.test(source) && String(value) !== source) {
      this.diagnostics.warning(place, 'needs_quotes', `${source} is read as the number ${value}.`, fix);
    }
    return value;
  }

  private grow(place: Place, size: number, depth: number): boolean {
    this.size += size;
    this.deepest = Math.max(this.deepest, depth);
    if (depth > maxDepth) this.refuse(place, 'too_deep', `The file is nested more than ${maxDepth} levels deep.`);
    if (this.size > maxExpandedSize)
      this.refuse(place, 'file_too_large', 'With its aliases written out, the file is larger than 4 MB.');
    return !this.refused;
  }

  private refuse(place: Place, code: string, message: string, fix?: string): void {
    this.refused = true;
    this.diagnostics.error(place, code, message, fix);
  }
}
