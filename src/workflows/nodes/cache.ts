import { addMessage } from '../../plan/conversation.ts';
import type { StepResult } from '../../plan/expression.ts';
import type { Json } from '../../plan/json.ts';
import type { Cache } from '../../plan/node.ts';
import { stepNames } from '../../plan/walk.ts';
import { remote } from '../activities.ts';
import { type Context, part } from '../context.ts';
import { stateOf } from '../frame.ts';
import { read } from '../names.ts';

export async function runCache({ key, identity, ttlMs, body }: Cache, context: Context): Promise<Json> {
  const { turn, conversation } = context;
  const { names } = context.names;
  const { run, settings, calleeVersions } = turn.state.opening;
  const state = stateOf(context.frame, () => ({
    key: read(key, context),
    from: conversation.length,
    missed: false,
    partial: false,
  }));
  const entry = { run, key: [context.plan.name, identity, settings.models, calleeVersions, state.key] };
  const store = remote({ summary: context.step?.name });

  if (!state.missed) {
    const hit = await turn.track(() => store.readGuard(entry));
    if (hit) {
      for (const [name, result] of hit.steps) names[`step ${name}`] = result;
      for (const message of hit.messages) addMessage(conversation, message, hit.offered);
      turn.recorder.emit(context, { type: 'guard.hit', key: state.key });
      return hit.output;
    }
    state.missed = true;
  }

  const output = await context.run(body, part({ ...context, guards: [...context.guards, state] }, 0));
  if (state.partial || run.nature === 'ephemeral') return output;
  const steps = stepNames(body).flatMap((name): [string, StepResult][] => {
    const result = names[`step ${name}`];
    return result ? [[name, result]] : [];
  });
  const { head, pending, length, open } = conversation;
  const said = { head, pending, count: length - state.from };
  const kept = { output, steps, offered: open[0]?.offered ?? [] };
  await turn.track(() => store.writeGuard({ ...entry, ttlMs: ttlMs ?? turn.ceilings.GuardCache }, kept, said));
  return output;
}
