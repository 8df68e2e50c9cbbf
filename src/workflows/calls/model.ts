import type { ModelOrder, Outcome } from '../../plan/call.ts';
import { type Conversation, estimateTokens, tokensInAttachment } from '../../plan/conversation.ts';
import type { Message } from '../../plan/message.ts';
import { noModelMessage, resolveModels } from '../../plan/models.ts';
import type { Context } from '../context.ts';
import { stateOf } from '../frame.ts';
import { failed, toStop } from '../stop.ts';
import { attempt } from './attempts.ts';
import { recall, type Sending, type Shipment, send } from './send.ts';

type Asked = Omit<ModelOrder, 'kind' | 'head' | 'added' | 'maxTokens' | 'correction'> & { maxTokens?: number };

/** Sends one model request, with its attempts. `said` goes after the conversation, if there is one. */
export async function callModel(
  context: Context,
  asked: Asked,
  { conversation, said }: { conversation?: Conversation; said: Message[] },
): Promise<Outcome> {
  const { settings } = context.turn.state.opening;
  const models = resolveModels(asked.models, settings);
  if (!models.length) throw failed('no_model', noModelMessage(asked.models));
  const state = stateOf<Sending & { correction?: string }>(context.frame, () => ({ sends: 0 }));

  const attachments = said.flatMap((message) => (message.role === 'user' && message.attachments) || []).length;
  const input =
    (conversation?.tokens ?? 0) +
    estimateTokens([asked.instructions, asked.tools, asked.schema, said]) +
    attachments * tokensInAttachment;
  const output = Math.min(asked.maxTokens ?? Number.POSITIVE_INFINITY, settings.ceilings.ReplyLength);
  const metered = context.allowances.some(
    ({ declared }) => declared.Tokens !== undefined || declared.Cost !== undefined,
  );
  const history = { head: conversation?.head ?? null, added: [...(conversation?.pending ?? []), ...said] };
  const shipment: Shipment = {
    need: { units: ['Rounds'], model: { models, input, output } },
    request: (maxTokens) => ({
      ...asked,
      ...history,
      kind: 'model',
      models,
      maxTokens,
      metered,
      correction: state.correction,
    }),
  };

  const tryOnce = (): Promise<Outcome> =>
    send(context, state, shipment).catch((error: unknown) => {
      const stop = toStop(error);
      if (['invalid_reply', 'reply_cut_off'].includes(stop.failure.code)) state.correction = stop.failure.message;
      throw stop;
    });
  return (await recall(context, state, shipment)) ?? attempt(context, tryOnce);
}
