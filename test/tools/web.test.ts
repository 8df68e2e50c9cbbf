import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:https';
import { describe, expect, test } from 'vitest';
import { webLoaders } from '../../src/activities/builtins/web/index.ts';
import { htmlToMarkdown, readArticle } from '../../src/activities/tools/html.ts';
import { builtins } from '../../src/plan/builtins/registry.ts';
import { conform } from '../../src/plan/schema.ts';
import { pdf } from '../documents/samples.ts';
import { configOf, contextOf, failureOf, serve } from './loopback.ts';

const tides = readFileSync('test/tools/fixtures/tides.html');
const serving = (type, body, status = 200) =>
  serve((_, response) => response.writeHead(status, { 'content-type': type }).end(body));

async function run(name, input) {
  const { input: takes, output: gives } = builtins.get(name);
  const result = await (await webLoaders[name]())(
    conform(takes, input).value,
    contextOf(configOf({ AllowHosts: ['127.0.0.1'] })),
  );
  expect(conform(gives, result).problems).toEqual([]);
  return result;
}

describe('fetchPage', () => {
  test.each([
    ['plain text', 'text/plain', 'a_b <c>', 'a_b <c>'],
    ['JSON', 'application/json', '{"a": 1}', '{"a": 1}'],
    [
      'a PDF',
      'application/octet-stream',
      pdf([{ lines: ['High water'] }, { lines: ['Low water'] }]),
      'High water\n\nLow water',
    ],
    [
      'a page in the encoding that it declares',
      'text/html',
      Buffer.from('<meta charset="windows-1250"><p>\x9aum', 'latin1'),
      'šum',
    ],
  ])('reads %s', async (_, type, body, expected) => {
    expect(await run('fetchPage', await address(serving(type, body)))).toBe(expected);
  });

  test.each([
    ['image/png', 'pixels', 200, /is image\/png; only HTML, text, JSON and PDF can be read\.$/],
    ['text/html', '<div id="app"></div><script>start()</script>', 200, /has no text\. It may need JavaScript/],
    ['text/html', tides, 404, /answered 404 Not Found\.$/],
  ])('explains why it cannot read %s (%#)', async (type, body, status, message) => {
    const failure = await failureOf(run('fetchPage', await address(serving(type, body, status))));
    expect(failure).toMatchObject({ retryable: false, message: expect.stringMatching(message) });
  });

  test('refuses an address that is not on the web', async () => {
    expect(await failureOf(run('fetchPage', { url: 'tides.html' }))).toMatchObject({
      code: 'invalid_input',
      delivery: 'unsent',
    });
  });
});

async function address(server) {
  return { url: (await server).url };
}

describe('action.website-reader', () => {
  test('gives the article and its details, and fetches nothing that it links to', async () => {
    const server = await serve(({ url }, response) =>
      url === '/'
        ? response.writeHead(301, { location: '/tides' }).end()
        : response.writeHead(200, { 'content-type': 'text/html' }).end(tides),
    );
    const page = await run('action.website-reader', { url: server.url });
    expect(page).toMatchObject({
      title: 'Spring tides',
      excerpt: 'When the water is highest.',
      byline: 'Harbour Desk',
      siteName: 'Harbour News',
      length: page.markdown.length,
      url: `${server.url}/tides`,
    });
    expect(page.markdown).toContain(`[table of depths](${server.url}/depths) before they leave their moorings. 🧑‍✈️`);
    expect(server.requests).toHaveLength(2);
  });

  test('encoding overrides what the server says', async () => {
    const { url } = await serving('text/html; charset=utf-8', Buffer.from('<p>\xb9um', 'latin1'));
    expect((await run('action.website-reader', { url, encoding: 'iso-8859-2' })).markdown).toBe('šum');
  });
});

describe('action.http', () => {
  test.each([
    [{ a: 1 }, '{"a":1}', 'application/json'],
    ['{"a": 1}', '{"a": 1}', 'application/json'],
    ['a note', 'a note', 'text/plain; charset=utf-8'],
  ])('sends the body %j', async (body, sent, type) => {
    const server = await serving('application/json', '{"id":7}', 201);
    const result = await run('action.http', { url: server.url, method: 'PUT', body, headers: { 'X-Try': 2 } });
    expect(result).toMatchObject({ status: 201, statusText: 'Created', body: { id: 7 }, responseCharset: 'utf-8' });
    expect(server.requests).toMatchObject([
      { method: 'PUT', body: sent, headers: { 'content-type': type, 'x-try': '2', 'idempotency-key': 'key-1' } },
    ]);
  });

  test('its timeout leaves the outcome unknown', async () => {
    const { url } = await serve(() => {});
    const failure = await failureOf(run('action.http', { url, method: 'POST', timeout: 300 }));
    expect(failure).toEqual({
      code: 'timeout',
      message: `The request to ${url}/ timed out after 300 ms.`,
      retryable: true,
      delivery: 'unknown',
    });
  });

  test('a self-signed certificate is accepted only by the call that asks for it', async () => {
    const command = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost -keyout -';
    const pem = execFileSync('openssl', command.split(' '), { stdio: 'pipe' });
    const server = await serve(
      (_, response) => response.end('in'),
      (handler) => createServer({ key: pem, cert: pem }, handler),
    );
    const url = `https://127.0.0.1:${server.port}`;
    expect((await run('action.http', { url, insecureSkipTlsVerify: true })).body).toBe('in');
    const message = expect.stringMatching(/self.signed/);
    expect(await failureOf(run('action.http', { url }))).toEqual({
      code: 'unreachable',
      message,
      delivery: 'unsent',
      retryable: false,
    });
  });
});

describe('HTML', () => {
  test('a whole document keeps its heading, dates and footer', async () => {
    const html = '<h1>Invoice</h1><p>By Jan 5, 2024</p><script>run()</script><footer>Due in 30 days</footer>';
    expect(await htmlToMarkdown(html)).toBe('# Invoice\n\nBy Jan 5, 2024\n\nDue in 30 days');
  });

  test('a very large page keeps every item and row, in order', async () => {
    const numbers = (count) => Array.from({ length: count }, (_, i) => i + 1);
    const items = numbers(6000)
      .map((n) => `<li>item ${n}`)
      .join('');
    const rows = numbers(2001)
      .map((n) => `<tr><td>${n}</td></tr>`)
      .join('');
    const html = `<title>Stock</title><nav>Menu</nav><ol>${items}</ol><table><tr><th>Row</th></tr>${rows}</table>`;
    const { title, markdown } = await readArticle(html, 'http://127.0.0.1/');
    expect([title, markdown.includes('Menu')]).toEqual(['Stock', false]);
    expect(markdown.match(/^\d+\. item \d+$/gm)).toEqual(numbers(6000).map((n) => `${n}. item ${n}`));
    expect(markdown.match(/(?<=^\| )\d+/gm).map(Number)).toEqual(numbers(2001));
  });
});
