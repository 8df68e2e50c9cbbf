import { estimateTokens, tokensInAttachment } from '../../plan/conversation.ts';
import { asText } from '../../plan/json.ts';
import type { Message, ModelRequest } from '../../plan/message.ts';

export function estimateInput({ instructions = '', messages, tools, schema }: ModelRequest): number {
  const definitions = [...tools, ...(schema ? [schema] : [])].map((definition) => JSON.stringify(definition));
  const attachments = messages.flatMap((message) => (message.role === 'user' && message.attachments) || []);
  return [instructions, ...definitions, ...messages.map(contentOf)].reduce(
    (sum, text) => sum + estimateTokens(text),
    attachments.length * tokensInAttachment,
  );
}

/** All that a message says, as one text. */
export function contentOf(message: Message): string {
  switch (message.role) {
    case 'user':
      return message.text;
    case 'data':
      return asText(message.value);
    case 'assistant':
      return message.text + message.calls.map((call) => `${call.operation}(${JSON.stringify(call.input)})`).join('');
    case 'result':
      return 'error' in message ? message.error : asText(message.result);
  }
}
