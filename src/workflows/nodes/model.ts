import { noteMessage, undeliveredResults } from '../../plan/conversation.ts';
import { type Json, own } from '../../plan/json.ts';
import type { Message, OfferedTool } from '../../plan/message.ts';
import type { ModelCall } from '../../plan/node.ts';
import { callModel } from '../calls/model.ts';
import { offerOf } from '../calls/offer.ts';
import type { Context } from '../context.ts';
import { holds, readText } from '../names.ts';

export async function runModel(node: ModelCall, context: Context): Promise<Json> {
  const { conversation } = context;
  const { models, schema, temperature, maxTokens, aside = false } = node;
  const offered = node.withhold && holds(node.withhold, context) ? [] : (node.offer ?? []);
  const tools: OfferedTool[] = [];
  for (const name of offered) {
    const operation = own(context.plan.operations, name);
    if (operation) tools.push(await offerOf(context, operation));
  }
  const instructions = node.instructions && readText(node.instructions, context);
  const said: Message[] = undeliveredResults(conversation);
  if (node.prompt) said.push({ role: 'user', text: readText(node.prompt, context) });

  const request = { models, instructions, tools, schema, temperature, maxTokens, aside };
  const { value = null, model } = await callModel(context, request, { conversation, said });
  if (model?.head && model.message) {
    conversation.head = model.head;
    conversation.pending = [];
    for (const message of [...said, model.message]) noteMessage(conversation, message, offered);
  }
  return value;
}
