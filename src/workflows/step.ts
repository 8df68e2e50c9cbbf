import { isObject, type Json, own } from '../plan/json.ts';
import type { Step } from '../plan/node.ts';
import { runError } from '../plan/run.ts';
import { recordFailure } from './calls/attempts.ts';
import { addressOfStep, type Context, markPartial } from './context.ts';
import { holds, readReturn } from './names.ts';
import { Exit, toStop } from './stop.ts';
import { withdraw } from './waits.ts';

type Work = (context: Context) => Promise<Json>;

/** What makes a node an authored step: its condition, its events, its name and its `Return` policy. */
export async function runStep(step: Step, outer: Context, work: Work): Promise<Json> {
  const { frame, turn } = outer;
  const { name, attempts, policy } = step;
  const address = addressOfStep(outer.base, name);
  const ownStep = outer.within === undefined ? name : outer.ownStep;
  const context: Context = {
    ...outer,
    address,
    base: address,
    step: { name, frame, address, attempts, policy },
    ownStep,
  };

  const start = (): void => {
    if (frame.step !== 'open') turn.recorder.emit(context, { type: 'step.started', kind: step.type });
    frame.step = 'open';
  };
  const finish = (status: 'completed' | 'skipped', output: Json): Json => {
    context.names.names[`step ${name}`] = { output, status };
    turn.recorder.emit(context, { type: `step.${status}`, output });
    return output;
  };

  try {
    if (!frame.step && step.when && !holds(step.when, context)) {
      finish('skipped', null);
      return context.feed;
    }
    start();
    const output = await covered(step, context, turn.state.opening.rehearsal ? rehearsed(name, work) : work);
    return finish(step.vacant && holds(step.vacant, context, { Feed: output }) ? 'skipped' : 'completed', output);
  } catch (error) {
    if (error instanceof Exit) finish('completed', error.value);
    const stop = toStop(error);
    stop.failure.step ??= name;
    start();
    frame.step = 'failed';
    turn.recorder.emit(context, { type: 'step.failed', error: runError(stop.failure) });
    throw stop;
  }
}

async function covered({ name, policy }: Step, context: Context, work: Work): Promise<Json> {
  if (policy?.kind !== 'Return') return work(context);
  try {
    return await work(context);
  } catch (error) {
    const stop = toStop(error);
    if (stop.reason.kind !== 'failed') throw stop;
    recordFailure(context, stop);
    withdraw(context.turn, context.address);
    markPartial(context);
    return readReturn(policy.value, context, { step: name, ...stop.failure });
  }
}

/** An evaluation may stand in for a step, or change its output. An operation of the same name is mocked as that. */
function rehearsed(name: string, work: Work): Work {
  return async (context) => {
    const { mocks = {}, patches = {}, replaced } = context.turn.state.opening.rehearsal ?? {};
    const patch = context.within === undefined ? own(patches, name) : undefined;
    if (patch !== undefined && replaced?.includes(name)) return patch;
    const mock = own(context.plan.operations, name) ? undefined : own(mocks, name);
    const output = mock === undefined ? await work(context) : mock;
    return patch === undefined ? output : patched(output, patch);
  };
}

function patched(value: Json | undefined, patch: Json): Json {
  if (!isObject(value) || !isObject(patch)) return patch;
  const changed = Object.entries(patch).map(([key, part]) => [key, patched(own(value, key), part)]);
  return { ...value, ...Object.fromEntries(changed) };
}
