// The model and the tools that every contender calls. Run as a child process.
import { randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { serve } from './child.mjs';
import { clock } from './figures.mjs';
import { testSupport } from './test-support.mjs';

const { MockHttp } = await testSupport('mock-http');
const { MockModel } = await testSupport('mock-model');
const http = new MockHttp();
const model = new MockModel();
const slowMs = 200;
const pageBytes = 20_000;
let arrivals;
let pages;

/** A value that fits a schema. Flags are true, so judges accept and debaters agree. */
function example(schema, key) {
  if (schema.anyOf) return example(schema.anyOf[0], key);
  if (schema.enum) return schema.enum[0];
  const type = [schema.type].flat()[0];
  if (type === 'array') return [example(schema.items, key)];
  if (type !== 'object') return { boolean: true, integer: 0, number: 1 }[type] ?? `  The ${key} of Harbour Crates  `;
  return Object.fromEntries(Object.entries(schema.properties).map(([name, field]) => [name, example(field, name)]));
}

/** Asked to "Read N pages", it calls its tool N times, then says how many of the pages it was shown whole. */
async function reply({ model: id, messages, offered, response_format: format }) {
  if (id === 'slow') await sleep(slowMs);
  if (format) return { json: example(format.json_schema.schema) };
  const task = messages.find(({ role }) => role === 'user');
  const wanted = Number(JSON.stringify(task.content).match(/Read (\d+) pages/)?.[1]);
  if (!wanted) return 'OK';
  const results = messages.filter(({ role }) => role === 'tool');
  if (results.length < wanted) return { calls: [[offered[0], { page: results.length }]] };
  return `Read ${results.filter(({ content }, page) => content.includes(pages[page])).length} pages.`;
}

function reset() {
  arrivals = [];
  pages = [];
  http.reset();
  model.reset();
  model.replies(reply);
  http.on('/next', ({ query, body }) => {
    arrivals.push(clock());
    return { n: Number(query.n ?? body.n) + 1 };
  });
  // Random text, which no store can compress away or share between runs.
  http.on('/page', ({ query }) => {
    pages[query.page] = randomBytes(pageBytes * 0.75).toString('base64');
    return { text: pages[query.page] };
  });
  http.on('/article', ({ query, response }) => {
    const paragraph = (_, i) => `<p>Entry ${i}: pine crates and pallet wrap, delivered to the north dock.</p>`;
    const body = Array.from({ length: Number(query.n) }, paragraph).join('');
    response.writeHead(200, { 'content-type': 'text/html' }).end(`<title>Log</title><main>${body}</main>`);
  });
}

serve({
  async start() {
    await Promise.all([http.start(), model.start()]);
    reset();
    return { tools: http.url, model: model.url };
  },
  reset,
  received() {
    const counts = model.requests.length ? { model: model.requests.length } : {};
    for (const { method } of http.requests) counts[method] = (counts[method] ?? 0) + 1;
    return { counts, arrivals, peak: http.peak };
  },
});
