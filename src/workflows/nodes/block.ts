import type { Json } from '../../plan/json.ts';
import type { Block } from '../../plan/node.ts';
import { type Context, part } from '../context.ts';
import { dropChild, stateOf } from '../frame.ts';
import { toStop } from '../stop.ts';

export async function runBlock({ nodes }: Block, context: Context): Promise<Json> {
  const state = stateOf<{ at: number; feed: Json; best?: Json }>(context.frame, () => ({ at: 0, feed: context.feed }));
  try {
    for (let node = nodes[state.at]; node; node = nodes[state.at]) {
      state.feed = await context.run(node, part(context, state.at, state.feed));
      dropChild(context.frame, state.at++);
      const authored = node.step && context.names.names[`step ${node.step.name}`]?.status === 'completed';
      if (authored || (node.kind === 'block' && node.nodes.some((inner) => inner.step))) state.best = state.feed;
    }
    return state.feed;
  } catch (error) {
    const stop = toStop(error);
    if (stop.best === undefined) stop.best = state.best;
    throw stop;
  }
}
