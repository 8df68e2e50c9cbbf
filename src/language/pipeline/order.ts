type Needs = readonly ReadonlySet<number>[];

/**
 * Sorts positions so that each follows those that it needs. A member moves only if it needs a later one, and then
 * only as far as it must. Members in a cycle, or behind one, are left out.
 */
export function sortMembers(needs: Needs): number[] {
  const dependants = needs.map((): number[] => []);
  for (const [member, needed] of needs.entries()) for (const other of needed) dependants[other]?.push(member);
  const unmet = needs.map((needed) => needed.size);
  const order: number[] = [];
  for (const reached of needs.keys()) {
    const ready = unmet[reached] === 0 ? [reached] : [];
    for (let member = ready.pop(); member !== undefined; member = ready.pop()) {
      order.push(member);
      const freed = (dependants[member] ?? []).filter((other) => {
        unmet[other] = (unmet[other] ?? 0) - 1;
        return unmet[other] === 0 && other < reached;
      });
      for (const other of freed) ready.push(other);
      if (freed.length) ready.sort((a, b) => b - a);
    }
  }
  return order;
}

/** The cycles among the members that `order` left out, each starting at its first member. */
export function findCycles(needs: Needs, order: readonly number[]): number[][] {
  const sorted = new Set(order);
  const seen = new Set(order);
  const cycles: number[][] = [];
  for (const start of needs.keys()) {
    const trail: number[] = [];
    let member: number | undefined = start;
    while (member !== undefined && !seen.has(member)) {
      seen.add(member);
      trail.push(member);
      member = [...(needs[member] ?? [])].find((other) => !sorted.has(other));
    }
    const closing = member === undefined ? -1 : trail.indexOf(member);
    if (closing < 0) continue;
    const cycle = trail.slice(closing);
    const first = cycle.indexOf(cycle.reduce((a, b) => Math.min(a, b)));
    cycles.push([...cycle.slice(first), ...cycle.slice(0, first)]);
  }
  return cycles;
}

/**
 * For each place in `order`, the earlier places that it waits for. A barrier waits for all since the barrier before it,
 * and all after it wait for it; what lies behind a barrier is implied, so the lists stay linear in size.
 */
export function waitLists(order: readonly number[], needs: Needs, isBarrier: (member: number) => boolean): number[][] {
  const places = new Map(order.map((member, place) => [member, place]));
  let barrier = -1;
  return order.map((member, place) => {
    const last = barrier;
    const since = isBarrier(member)
      ? Array.from({ length: place - last - 1 }, (_, i) => last + 1 + i)
      : Array.from(needs[member] ?? [], (other) => places.get(other) ?? -1).filter((other) => other > last);
    if (isBarrier(member)) barrier = place;
    return last < 0 ? since : [last, ...since];
  });
}
