import { isScalar, type Node, type Pair, type YAMLMap } from 'yaml';

/** Replaces a stretch of a text. */
export interface Edit {
  from: number;
  to: number;
  insert: string;
}

/** The smallest edit that gives a key of a map a one-line value. Every other character of the text stays. */
export function setKey(text: string, map: YAMLMap, key: string, value: string): Edit {
  const pairs = map.items as Pair<Node, Node | null>[];
  const startOf = (node: Node | null | undefined): number => node?.range?.[0] ?? 0;
  // The range of a block takes in the line break after it.
  const endOf = (pair: Pair<Node, Node | null>): number =>
    text.slice(0, (pair.value ?? pair.key).range?.[1]).trimEnd().length;

  const existing = pairs.find((pair) => isScalar(pair.key) && pair.key.value === key);
  if (existing) {
    const [keyEnd = 0, from, to] = [existing.key.range?.[1], startOf(existing.value), endOf(existing)];
    const isInline = from < to && !text.slice(keyEnd, from).includes('\n');
    if (isInline) return { from, to, insert: value };
    const comments = text.slice(keyEnd, to).match(/(?<=\s)#.*/g) ?? [];
    return { from: keyEnd, to: Math.max(to, keyEnd), insert: [`: ${value}`, ...comments].join(' ') };
  }

  const insertAt = (at: number, insert: string): Edit => ({ from: at, to: at, insert });
  const isShort = (pair: Pair<Node, Node | null>): boolean =>
    isScalar(pair.value) && !text.slice(startOf(pair.key), endOf(pair)).includes('\n');
  // After the short keys that head the map, which is where an author would put it.
  const firstLong = pairs.findIndex((pair) => !isShort(pair));
  const before = pairs.at(firstLong > 0 ? firstLong - 1 : -1);
  if (!before) return insertAt(startOf(map) + 1, ` ${key}: ${value} `);
  if (map.flow) return insertAt(endOf(before), `, ${key}: ${value}`);
  const column = startOf(before.key) - text.lastIndexOf('\n', startOf(before.key)) - 1;
  return insertAt(`${text}\n`.indexOf('\n', endOf(before)), `\n${' '.repeat(column)}${key}: ${value}`);
}
