import type { Ask } from '../../plan/ask.ts';
import { builtins } from '../../plan/builtins/registry.ts';
import type { Outcome, ToolRequest } from '../../plan/call.ts';
import { isObject, type Json } from '../../plan/json.ts';
import { defaultAlias, resolveModels } from '../../plan/models.ts';
import type { ToolOperation } from '../../plan/operation.ts';
import { type Progress, runBranches } from '../branches.ts';
import { type Context, inRegion, part } from '../context.ts';
import { dropChild, stateOf } from '../frame.ts';
import type { Need } from '../ledger.ts';
import { holds, read } from '../names.ts';
import { ended } from '../stop.ts';
import { ask } from './ask.ts';
import { attempt } from './attempts.ts';
import { callModel } from './model.ts';
import type { Invocation } from './operation.ts';
import { recall, type Sending, type Shipment, send } from './send.ts';
import { sendSideEffect } from './side-effect.ts';

type Reply = { model: string; value: Json };

interface ToolState {
  /** A built-in that asks a model is called once more after each round of replies. */
  phase: number;
  asking?: Outcome['asking'];
  resumed?: ToolRequest['resumed'];
}

export async function callTool(
  outer: Context,
  tool: ToolOperation,
  input: Json,
  invocation: Invocation,
): Promise<Json> {
  const context = outer.plan.singleAttempt ? inRegion(outer) : outer;
  const { settings } = context.turn.state.opening;
  const { locator, timeoutMs, returns, idempotent = false } = tool;
  const request: ToolRequest = {
    kind: 'tool',
    locator,
    input,
    idempotent,
    timeoutMs,
    returns,
    origins: [...(tool.origins ?? []), ...(invocation.origins ?? [])],
    sealed: invocation.sealed?.map((template) => ({ ...template, scope: read(template.scope, context) })),
    models: tool.models && resolveModels(tool.models, settings),
  };
  const probes = locator.kind === 'builtin' && builtins.get(locator.name)?.probes;
  const state = stateOf<ToolState>(context.frame, () => ({ phase: 0 }));

  for (;;) {
    const inner = part(context, state.phase);
    if (state.asking) {
      state.resumed = { state: state.asking.state, replies: await askModels(inner, tool, state.asking) };
      state.asking = undefined;
    } else {
      const units: Need['units'] = state.phase > 0 ? [] : probes ? ['Calls', 'MemoryProbes'] : ['Calls'];
      const shipment = {
        operation: tool.name,
        need: { units },
        request: () => ({ ...request, resumed: state.resumed }),
      };
      const outcome = await makeCall(inner, {
        tool,
        input,
        shipment,
        first: state.phase === 0,
        chosen: invocation.chosen,
      });
      if (!outcome.asking) return outcome.value ?? null;
      state.asking = outcome.asking;
    }
    dropChild(context.frame, state.phase++);
  }
}

interface ToolCall {
  tool: ToolOperation;
  input: Json;
  shipment: Shipment;
  first: boolean;
  chosen: boolean | undefined;
}

async function makeCall(
  context: Context,
  { tool, input, shipment, first, chosen = false }: ToolCall,
): Promise<Outcome> {
  const state = stateOf<Sending>(context.frame, () => ({ sends: 0 }));
  const recalled = await recall(context, state, shipment);
  if (recalled) return recalled;
  if (first) await approve(context, tool, input);
  if (tool.idempotent) return attempt(context, () => send(context, state, shipment));

  if (context.turn.state.opening.rehearsal?.live === false) {
    const message = `${tool.name} is not idempotent, so an evaluation does not call it. Mock it, or pass --live.`;
    throw ended('failed', 'unmocked_call', message);
  }
  return sendSideEffect(context, state, { shipment, input, chosen });
}

/** Has a person confirm the call, if its operation says so. One confirmation covers all its attempts. */
export async function approve(context: Context, { name, approval }: ToolOperation, input: Json): Promise<void> {
  if (!approval) return;
  const inner = part(context, 'approval');
  const state = stateOf(inner.frame, () => ({ needed: holds(approval, context, { Feed: input }) }));
  if (!state.needed) return;
  const schema = { type: 'object', additionalProperties: false };
  await ask(part(inner, 0), () => ({ kind: 'Approval', question: `Approve this call of ${name}?`, schema, input }));
  state.needed = false;
}

async function askModels(
  context: Context,
  tool: ToolOperation,
  { asks, concurrency }: NonNullable<Outcome['asking']>,
): Promise<Reply[]> {
  const replies = await runBranches(context, {
    count: asks.length,
    concurrency: Math.min(concurrency, context.turn.ceilings.Concurrency),
    progress: stateOf<Progress>(context.frame, () => ({ pages: {} })),
    enter: (index) => part(context, index),
    async run(index, inner): Promise<Reply> {
      const { models = tool.models ?? [defaultAlias], prompt, attachments, ...rest } = asks[index] as Ask;
      const asked = { ...rest, models, tools: [], temperature: 0, aside: true };
      const { value = null, model } = await callModel(inner, asked, {
        said: [{ role: 'user', text: prompt, attachments }],
      });
      return {
        model: model?.reply?.model ?? '',
        value: !rest.schema && isObject(value) ? (value.Content ?? '') : value,
      };
    },
  });
  return replies as Reply[];
}
