export interface Span {
  start: number;
  end: number;
}

/** A passage that says a value. With a `doubt`, it may say something else. */
export interface Match extends Span {
  alignment: 'exact' | 'normalized' | 'fuzzy' | 'quoted';
  doubt?: string;
}

export function append<Key, Item>(lists: Map<Key, Item[]>, key: Key, item: Item): void {
  const list = lists.get(key);
  if (list) list.push(item);
  else lists.set(key, [item]);
}

/** Up to `limit` of the spans, which are in text order, starting with the nearest to `offset`. */
export function* nearest<Item extends Span>(spans: Item[], offset: number, limit: number): Generator<Item> {
  let after = 0;
  for (let high = spans.length; after < high; ) {
    const middle = (after + high) >> 1;
    if ((spans[middle]?.start ?? 0) < offset) after = middle + 1;
    else high = middle;
  }
  for (let before = after - 1, count = 0; count < limit; count++) {
    const [left, right] = [spans[before], spans[after]];
    const span = left && (!right || offset - left.start < right.start - offset) ? spans[before--] : spans[after++];
    if (!span) return;
    yield span;
  }
}

/** Passages by the value that they say. A sure passage wins over a doubtful one, then the nearest. */
export class Readings<Value> {
  private readonly sure = new Map<Value, Match[]>();
  private readonly doubtful = new Map<Value, Match[]>();

  constructor(readings: [Value, Match][]) {
    for (const [value, match] of readings.sort(([, a], [, b]) => a.start - b.start)) {
      append(match.doubt ? this.doubtful : this.sure, value, match);
    }
  }

  find(value: Value, near: number): Match | undefined {
    const [match] = nearest(this.sure.get(value) ?? this.doubtful.get(value) ?? [], near, 1);
    return match;
  }
}

/** A passage that reads one way, the other way, or both, as `1.234` and `01/02/2027` do. */
export interface TwoWays<Value> extends Span {
  ways: [Value | undefined, Value | undefined];
}

/** Settles passages that read both ways by the habit of those that read only one, if they all agree. */
export function settle<Value>(passages: TwoWays<Value>[], doubt: string): [Value, Match][] {
  const habit = ([0, 1] as const).filter((way) =>
    passages.some(({ ways }) => ways[way] !== undefined && ways[1 - way] === undefined),
  );
  return passages.flatMap(({ start, end, ways }) => {
    const possible = [...new Set(ways)].filter((value) => value !== undefined);
    const values = possible.length > 1 && habit.length === 1 ? possible.filter((_, way) => way === habit[0]) : possible;
    return values.map((value): [Value, Match] => [
      value,
      { start, end, alignment: 'normalized', ...(values.length > 1 && { doubt }) },
    ]);
  });
}
