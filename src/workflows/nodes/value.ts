import type { Json } from '../../plan/json.ts';
import type { Value } from '../../plan/node.ts';
import type { Context } from '../context.ts';
import { read } from '../names.ts';

export function runValue({ value }: Value, context: Context): Json {
  const output = read(value, context);
  const { state, recorder } = context.turn;
  if (state.opening.rehearsal && value.op === 'Apply' && value.name === 'review.select') {
    recorder.emit(context, { type: 'review.routed', review: output });
  }
  return output;
}
