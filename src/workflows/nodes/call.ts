import { type Json, own } from '../../plan/json.ts';
import type { Call } from '../../plan/node.ts';
import { operate } from '../calls/operation.ts';
import type { Context } from '../context.ts';
import { read } from '../names.ts';
import { failed } from '../stop.ts';

export function runCall({ operation: name, input, origins, sealed, thread }: Call, context: Context): Promise<Json> {
  const operation = own(context.plan.operations, name);
  if (!operation) throw failed('unknown_operation', `There is no operation ${name}.`);
  return operate(context, operation, { input: () => read(input, context), origins, sealed, thread });
}
