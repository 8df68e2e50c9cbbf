import { copyConversation } from '../../plan/conversation.ts';
import type { Json } from '../../plan/json.ts';
import type { Each } from '../../plan/node.ts';
import { typeOf } from '../../plan/schema.ts';
import { outputs, type Progress, runBranches, tolerate } from '../branches.ts';
import { attempt } from '../calls/attempts.ts';
import { type Context, inRegion, part, pass } from '../context.ts';
import { ceilingReached } from '../exhaustion.ts';
import { type Names, stateOf } from '../frame.ts';
import { bind, read } from '../names.ts';
import { Exit, failed, toStop } from '../stop.ts';

export async function runEach(each: Each, context: Context): Promise<Json> {
  const state = stateOf<Progress & { items: Json[]; leaked?: Names }>(context.frame, () => ({
    items: itemsOf(each, context),
    pages: {},
  }));
  const { items } = state;
  try {
    const results = await runBranches(context, {
      count: items.length,
      concurrency: each.concurrency,
      progress: state,
      enter: (index) => enter(each, pass(context, index, items[index] ?? null), index),
      async run(_, inner): Promise<Json> {
        const work = (): Promise<Json> => runPass(each, inner);
        const output = await (each.retried ? attempt(inner, work) : work());
        if (each.leaks) state.leaked = { ...state.leaked, ...stepsOf(inner) };
        return output;
      },
      recover: each.tolerant ? tolerate : undefined,
    });
    Object.assign(context.names.names, state.leaked);
    return results;
  } catch (error) {
    const stop = toStop(error);
    stop.best = outputs(state, items.length);
    throw stop;
  }
}

function itemsOf({ items }: Each, context: Context): Json[] {
  const list = read(items, context);
  if (!Array.isArray(list)) throw failed('bad_expression', `The items must be a list, not ${typeOf(list)}.`);
  const limit = context.turn.ceilings.Items;
  if (list.length > limit) throw ceilingReached(context, 'Items', limit, list.length);
  return list;
}

function enter(each: Each, context: Context, index: number): Context {
  for (const name of each.item) bind(context, name, context.feed);
  for (const name of each.index) bind(context, name, index);
  context.frame.conversation ??= copyConversation(context.conversation);
  return inRegion({ ...context, conversation: context.frame.conversation });
}

async function runPass({ body }: Each, context: Context): Promise<Json> {
  try {
    return await context.run(body, part(context, 0));
  } catch (error) {
    if (error instanceof Exit) return error.value;
    throw error;
  }
}

function stepsOf({ names: { names } }: Context): Names {
  return Object.fromEntries(Object.entries(names).filter(([key]) => key.startsWith('step ')));
}
