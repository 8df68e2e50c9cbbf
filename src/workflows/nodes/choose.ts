import type { Json } from '../../plan/json.ts';
import type { Choose } from '../../plan/node.ts';
import { type Context, part } from '../context.ts';
import { stateOf } from '../frame.ts';
import { holds } from '../names.ts';

export async function runChoose({ cases, otherwise }: Choose, context: Context): Promise<Json> {
  const index = stateOf(context.frame, () => cases.findIndex(({ when }) => holds(when, context)));
  const node = cases[index]?.node ?? otherwise;
  return node ? context.run(node, part(context, index < 0 ? cases.length : index)) : context.feed;
}
