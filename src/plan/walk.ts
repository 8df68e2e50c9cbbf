import type { Node } from './node.ts';

export function childrenOf(node: Node): Node[] {
  switch (node.kind) {
    case 'block':
      return node.nodes;
    case 'graph':
      return node.members.map((member) => member.node);
    case 'choose':
      return [...node.cases.map((entry) => entry.node), ...(node.otherwise ? [node.otherwise] : [])];
    case 'each':
    case 'loop':
    case 'scope':
    case 'cache':
      return [node.body];
    default:
      return [];
  }
}

/** Every node of a tree, in the order of the file. */
export function nodesOf(node: Node): Node[] {
  return [node, ...childrenOf(node).flatMap(nodesOf)];
}

/** The names of the authored steps in a tree, in the order of the file. */
export function stepNames(node: Node): string[] {
  return nodesOf(node).flatMap(({ step }) => step?.name ?? []);
}
