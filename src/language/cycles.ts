/**
 * Orders the nodes that `roots` lead to so that each comes after those it leads to, and lists the cycles on the way.
 * A cycle holds each of its nodes once, starting at the one that was reached first.
 */
export function dependenciesFirst<T>(roots: Iterable<T>, next: (node: T) => T[]): { order: T[]; cycles: T[][] } {
  const order: T[] = [];
  const cycles: T[][] = [];
  const states = new Map<T, 'open' | 'done'>();
  const trail: { node: T; left: T[] }[] = [];
  const enter = (node: T): void => {
    if (!states.has(node)) {
      states.set(node, 'open');
      trail.push({ node, left: [...new Set(next(node))].reverse() });
    } else if (states.get(node) === 'open' && cycles.length < 20) {
      const nodes = trail.map((visit) => visit.node);
      cycles.push(nodes.slice(nodes.indexOf(node)));
    }
  };
  for (const root of roots) {
    enter(root);
    for (let top = trail.at(-1); top; top = trail.at(-1)) {
      const following = top.left.pop();
      if (following !== undefined) enter(following);
      else {
        states.set(top.node, 'done');
        order.push(top.node);
        trail.pop();
      }
    }
  }
  return { order, cycles };
}
