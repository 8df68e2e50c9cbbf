import { expect, test } from 'vitest';
import { configOf } from '../tools/loopback.ts';
import { ask } from './asking.ts';

const script = `
Replies:
  - When: { Model: down }
    Error: { Status: 503 }
  - When: { Prompt: [parcel, where] }
    Calls: [{ Operation: Track, Input: { order: 7 } }]
  - When: { Result: in transit }
    Text: On its way.
  - Json: { Topic: delivery }
  - Json: { Done: true }
    Usage: { Input: 100, Output: 20 }
  - When: { Prompt: hello }
    Text: Good morning to you.
`;

function play(request, replies = script) {
  const config = configOf(
    { Providers: { script: { Kind: 'Scripted', Replies: 'replies.yaml' } } },
    {},
    { 'replies.yaml': replies },
  );
  return ask(config, { models: ['script/demo'], ...request });
}

test('plays calls once, then the answer', async () => {
  const tools = [{ name: 'Track', schema: {} }];
  const messages = [{ role: 'user', text: 'Where is my PARCEL?' }];
  const { message, scripted } = (await play({ messages, tools })).reply;
  expect([scripted, message.calls]).toMatchObject([true, [{ operation: 'Track', input: { order: 7 } }]]);
  const result = { role: 'result', id: message.calls[0].id, result: { state: 'in transit' } };
  expect((await play({ messages: [...messages, message, result], tools })).live.text).toBe('On its way.');
});

test('picks the JSON that satisfies the schema', async () => {
  const { reply, usage } = await play({ schema: { type: 'object', required: ['Done'] } });
  expect(reply.message).toMatchObject({ text: '{"Done":true}', structured: true });
  expect(usage).toEqual([{ model: 'script/demo', input: 100, output: 20 }]);
});

test('fails over from a scripted error, and cuts a reply at its limit', async () => {
  const { failures, reply } = await play({ models: ['script/down', 'script/demo'], maxTokens: 1 });
  expect(failures).toMatchObject([{ failure: { status: 503, retryable: true } }]);
  expect(reply).toMatchObject({ finish: 'length', message: { text: 'Good' } });
});

test('reads a file with a byte order mark and CRLF', async () => {
  expect((await play({}, `\ufeff${script.replaceAll('\n', '\r\n')}`)).live.text).toBe('Good morning to you.');
});

test.each([
  ['- When: { Prompt: bye }\n  Text: Bye.', /No reply in .*replies.yaml fits.*Text for the prompt "hello"/],
  ['- Txet: Hi.', /Replies\[0\].Txet is not a known field/],
  ['- When: {}', /Replies\[0\] needs exactly one of/],
  [Buffer.from('- Text: Olé', 'latin1'), /not valid for encoding utf-8/],
  ['Replies: [', /cannot be used: .* at line 1/],
])('explains why %j gives no reply', async (replies, message) => {
  expect((await play({}, replies)).failures).toMatchObject([
    { failure: { retryable: false, message: expect.stringMatching(message) } },
  ]);
});
