import type { Json } from '../../plan/json.ts';
import type { Sleep, Wait } from '../../plan/node.ts';
import { ask } from '../calls/ask.ts';
import type { Context } from '../context.ts';
import { stateOf } from '../frame.ts';
import { read, readText } from '../names.ts';
import { failed } from '../stop.ts';

export function runWait({ wait, question, schema, input, timeoutMs }: Wait, context: Context): Promise<Json> {
  return ask(context, () => ({
    kind: wait,
    question: readText(question, context),
    schema,
    input: input ? read(input, context) : null,
    timeoutMs,
  }));
}

export async function runSleep(sleep: Sleep, context: Context): Promise<Json> {
  const deadline = stateOf(context.frame, () => {
    const ms = read(sleep.ms, context);
    if (typeof ms === 'number' && ms >= 0) return Date.now() + Math.ceil(ms);
    throw failed('bad_expression', `A duration must be a number of milliseconds, not ${JSON.stringify(ms)}.`);
  });
  await context.turn.sleepUntil(context.halt, deadline);
  return context.feed;
}
