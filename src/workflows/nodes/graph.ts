import type { Json } from '../../plan/json.ts';
import type { Graph } from '../../plan/node.ts';
import { type Progress, runBranches, tolerate } from '../branches.ts';
import { type Context, part } from '../context.ts';
import { stateOf } from '../frame.ts';
import { toStop } from '../stop.ts';

export async function runGraph(graph: Graph, context: Context): Promise<Json> {
  const { members, concurrency, ordered, tolerant } = graph;
  const state = stateOf<Progress & { best?: Json }>(context.frame, () => ({ pages: {} }));
  try {
    const outputs = await runBranches(context, {
      count: members.length,
      concurrency,
      ordered,
      progress: state,
      after: (index) => members[index]?.after ?? [],
      enter: (index) => part(context, index),
      async run(index, inner): Promise<Json> {
        const node = members[index]?.node;
        const output = node ? await context.run(node, inner) : null;
        if (node?.step && context.names.names[`step ${node.step.name}`]?.status === 'completed') state.best = output;
        return output;
      },
      recover: tolerant ? tolerate : undefined,
    });
    return Object.fromEntries(members.map(({ key }, index) => [key, outputs[index] ?? null]));
  } catch (error) {
    const stop = toStop(error);
    if (stop.best === undefined) stop.best = state.best;
    throw stop;
  }
}
