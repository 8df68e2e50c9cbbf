import type { Json } from '../../plan/json.ts';
import type { Policy } from '../../plan/limits.ts';
import type { Scope } from '../../plan/node.ts';
import { allowance, openAccount } from '../account.ts';
import { type Context, markPartial, part } from '../context.ts';
import { readReturn } from '../names.ts';
import { Exit, Stop, toStop } from '../stop.ts';
import { withdraw } from '../waits.ts';

export async function runScope({ budget, policy, body }: Scope, context: Context): Promise<Json> {
  const { frame, address, step } = context;
  frame.account ??= openAccount(budget);
  const own = allowance({ account: frame.account, declared: budget, owner: address, ownerStep: step?.name, policy });
  try {
    const output = await context.run(body, part({ ...context, allowances: [...context.allowances, own] }, 0));
    // The branch that its Clarification was for may have been given up.
    if (frame.account.asking) withdraw(context.turn, address);
    return output;
  } catch (error) {
    if (error instanceof Exit && frame.account.asking) withdraw(context.turn, address);
    return applyPolicy(toStop(error), context, policy);
  }
}

/** Ends the owner of a budget that has run out as its policy says, or fails it. Any other stop passes through. */
export function applyPolicy(stop: Stop, owner: Context, policy: Policy | undefined): Json {
  if (stop.reason.kind !== 'exhausted' || stop.reason.owner !== owner.address) throw stop;
  const value = policy?.kind === 'Return' ? readReturn(policy.value, owner, stop.failure) : stop.best;
  if (value === undefined || policy === undefined || policy.kind === 'Wait') {
    const why = policy?.kind === 'BestEffort' ? ' No result had been reached to keep.' : '';
    throw new Stop({ kind: 'failed' }, { ...stop.failure, message: stop.failure.message + why });
  }
  withdraw(owner.turn, owner.address);
  markPartial(owner);
  return value;
}
