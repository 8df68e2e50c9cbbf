// The peers' calls: Stepwell's HTTP library on kept-alive connections, with no model SDK on top to slow them.
import { request } from 'undici';
import { fieldSchema, pageSchema } from './work.mjs';

const tools = [{ type: 'function', function: { name: 'ReadPage', parameters: pageSchema } }];

async function send(url, json) {
  const post = json && { method: 'POST', headers: { 'content-type': 'application/json' }, body: JSON.stringify(json) };
  const { statusCode, body } = await request(url, post);
  if (statusCode !== 200) throw new Error(`${url} answered ${statusCode}: ${await body.text()}`);
  return body;
}

export function callsTo(mock) {
  async function complete(body) {
    const stream = await (await send(`${mock.model}/chat/completions`, { ...body, stream: true })).text();
    const deltas = [...stream.matchAll(/^data: (\{.*)$/gm)].map(([, json]) => JSON.parse(json).choices[0]?.delta ?? {});
    return {
      role: 'assistant',
      content: deltas.map(({ content = '' }) => content).join(''),
      tool_calls: deltas.flatMap(({ tool_calls = [] }) => tool_calls),
    };
  }
  return {
    async next(method, n) {
      const body = await (method === 'GET' ? send(`${mock.tools}/next?n=${n}`) : send(`${mock.tools}/next`, { n }));
      return (await body.json()).n;
    },
    async extract(field, text) {
      const { content } = await complete({
        model: 'slow',
        messages: [{ role: 'user', content: text }],
        response_format: { type: 'json_schema', json_schema: { name: field, schema: fieldSchema(field) } },
      });
      return JSON.parse(content)[field];
    },
    think: (messages) => complete({ model: 'quick', messages, tools }),
    async useTool({ id, function: call }) {
      const body = await send(`${mock.tools}/page?page=${JSON.parse(call.arguments).page}`);
      return { role: 'tool', tool_call_id: id, content: await body.text() };
    },
  };
}
