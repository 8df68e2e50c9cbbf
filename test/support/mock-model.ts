import { MockHttp, Reply } from './mock-http.ts';

const textOf = (content) =>
  Array.isArray(content) ? content.map((part) => part.text ?? '').join('') : (content ?? '');

/**
 * A model that speaks the OpenAI-compatible wire format, streamed, and keeps every request. A reply is text, a `Reply`
 * for an HTTP error, or `{ text | pieces | json, calls: [[operation, input]], finish, usage: [input, output] }`.
 */
export class MockModel {
  #http = new MockHttp();
  #reply = (_request, _count) => 'OK';
  /** Each is the wire's body, plus `system`, `last` (the last message's text), `all` and `offered` (tools' names). */
  requests = [];

  get url() {
    return `${this.#http.url}/v1`;
  }

  get peak() {
    return this.#http.peak;
  }

  get aborted() {
    return this.#http.aborted;
  }

  async start() {
    await this.#http.start();
    this.reset();
    return this;
  }

  stop() {
    return this.#http.stop();
  }

  /** Takes a function of the request and its number, or replies to give in order; the last one repeats. */
  replies(...replies) {
    const before = this.requests.length;
    const inOrder = (_request, count) => replies[Math.min(count - before, replies.length) - 1];
    this.#reply = typeof replies[0] === 'function' ? replies[0] : inOrder;
  }

  reset() {
    this.requests = [];
    this.replies('OK');
    this.#http.reset();
    this.#http.on('/v1/chat/completions', ({ body, response }, count) => this.#answer(body, response, count));
  }

  async #answer(body, response, count) {
    const texts = body.messages.map((message) => textOf(message.content));
    const system = body.messages[0]?.role === 'system' ? texts[0] : '';
    const offered = (body.tools ?? []).map((tool) => tool.function.name);
    const request = { ...body, system, last: texts.at(-1), all: texts.join('\n'), offered };
    this.requests.push(request);
    const given = await this.#reply(request, count);
    if (given instanceof Reply) return given;

    const {
      text,
      json,
      pieces,
      calls = [],
      finish,
      usage = [10, 5],
    } = typeof given === 'string' ? { text: given } : given;
    const send = (chunk) => response.write(`data: ${JSON.stringify({ id: 'reply', model: body.model, ...chunk })}\n\n`);
    const delta = (change, finish_reason = null) => send({ choices: [{ index: 0, delta: change, finish_reason }] });
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    for await (const content of pieces ?? [json === undefined ? text : JSON.stringify(json)]) {
      if (content) delta({ role: 'assistant', content });
    }
    for (const [index, [name, input]] of calls.entries()) {
      const call = { name, arguments: typeof input === 'string' ? input : JSON.stringify(input ?? {}) };
      delta({ tool_calls: [{ index, id: `call_${count}_${index}`, type: 'function', function: call }] });
    }
    delta({}, finish ?? (calls.length ? 'tool_calls' : 'stop'));
    send({ choices: [], usage: { prompt_tokens: usage[0], completion_tokens: usage[1] } });
    response.end('data: [DONE]\n\n');
  }
}
