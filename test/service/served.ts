import { request } from 'node:http';
import { text } from 'node:stream/consumers';
import { Ajv } from 'ajv';
import { createParser } from 'eventsource-parser';
import { afterAll, beforeAll, expect } from 'vitest';
import { createServer } from '../../src/api/server.ts';
import { connect } from '../../src/evals/connect.ts';
import { useStepwell } from '../support/stepwell.ts';
import { gate } from './processes.ts';

export const workflows = {
  echo: `
Workflow: Echo
Description: Gives its request back.
Triggers:
  - New: Ask
    Schema: { type: object, required: [Count], properties: { Count: { type: integer } } }
  - Continue: Again
Operations:
  - { Tool: Send, Locator: "$HTTP/send" }
Steps:
  - { ExecuteTool: Sent, Operations: [Send] }
Output: { Value: { Field: Sent } }
`,
  approve: `
Workflow: Approve
Triggers: [New: Ask]
Steps:
  - Wait: Decision
    Question: Go ahead?
    Schema: { type: object, required: [Approved], properties: { Approved: { type: boolean } } }
Output: { Value: { Field: Decision } }
`,
  chat: `
Workflow: Chat
Triggers: [New: Ask]
Steps:
  - ModelCall: Reply
`,
  sheet: `
name: sheet
triggerMethods: [{ type: api }]
inputs:
  - { name: table, type: file }
  - { name: copies, type: number, required: false }
steps:
  - name: read
    type: transform.xlsx-to-json
    with: { input: "{{ input.table }}" }
output: { rows: "{{ steps.read.output.rows }}" }
`,
};

/** Pieces of a model's reply that stop after the first until `release` is called. */
export function heldReply(first, rest) {
  const { opened, open: release } = gate();
  async function* pieces() {
    yield first;
    await opened;
    yield rest;
  }
  return { reply: { pieces: pieces() }, release };
}

export async function* messagesOf(response) {
  const found = [];
  const parser = createParser({ onEvent: ({ id, event, data }) => found.push({ id, event, data: JSON.parse(data) }) });
  for await (const part of response.body.pipeThrough(new TextDecoderStream())) {
    parser.feed(part);
    yield* found.splice(0);
  }
}

export async function all(items) {
  const found = [];
  for await (const item of items) found.push(item);
  return found;
}

/** A deployment behind the HTTP API. Every JSON response to `call` is checked against the OpenAPI document. */
export function useServed({ server = {}, ...options } = {}) {
  const stepwell = useStepwell(options);
  const ajv = new Ajv({ strict: false, validateFormats: false });
  const served = { stepwell, url: '', remote: undefined, app: undefined, listen, call, raw };
  const authorization = server.apiKey ? { authorization: `Bearer ${server.apiKey}` } : {};
  let document = { paths: {} };

  async function listen(port = 0) {
    served.app = await createServer({ stepwell: stepwell.client, config: stepwell.config, ...server });
    served.url = await served.app.listen({ host: '127.0.0.1', port });
  }

  beforeAll(async () => {
    await listen();
    served.remote = await connect({ url: served.url, apiKey: server.apiKey });
    document = await (await fetch(`${served.url}/openapi.json`, { headers: authorization })).json();
    ajv.addSchema(document, 'api');
    await stepwell.push(...Object.values(workflows));
  });
  afterAll(() => served.remote?.close().then(() => served.app.close()));

  /** `line` is a method and a path. A body that is a plain object is sent as JSON. */
  async function call(line, body?, headers = {}) {
    const [method, path] = line.split(' ');
    const isJson = body?.constructor === Object;
    const response = await fetch(served.url + path, {
      method,
      body: isJson ? JSON.stringify(body) : body,
      headers: { ...authorization, ...(isJson && { 'content-type': 'application/json' }), ...headers },
    });
    const type = response.headers.get('content-type')?.split(';')[0];
    const value = type?.endsWith('json') ? await response.json() : await response.text();
    const fits = (template) => new RegExp(`^${template.replace(/\{\w+\}/g, '[^/]+')}(\\?|$)`).test(path);
    const route = Object.keys(document.paths).find(fits);
    if (route && type?.endsWith('json')) {
      const keys = [
        route,
        method.toLowerCase(),
        'responses',
        response.ok ? response.status : 'default',
        'content',
        type,
      ];
      const pointer = keys.map((key) => encodeURIComponent(String(key).replaceAll('/', '~1'))).join('/');
      const validate = ajv.getSchema(`api#/paths/${pointer}/schema`);
      expect(validate(value) ? [] : validate.errors).toEqual([]);
    }
    return { status: response.status, body: value, headers: response.headers };
  }

  /** Sends only the given headers, which may include those that `fetch` keeps to itself. */
  function raw(line, headers = {}, body?) {
    const [method, path] = line.split(' ');
    return new Promise((resolve, reject) => {
      const sent = request(served.url, { method, path, headers, agent: false }, async (response) =>
        resolve({ status: response.statusCode, headers: response.headers, body: await text(response) }),
      );
      sent.on('error', reject).end(body);
    });
  }

  return served;
}
