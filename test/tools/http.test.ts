import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { isPublicAddress, isTrusted } from '../../src/activities/tools/network-rule.ts';
import { runTool } from '../../src/activities/tools/run.ts';
import { configOf, contextOf, failureOf, serve, stoppedUrl } from './loopback.ts';

const json = (response, value) =>
  response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(value));
const ok = (_, response) => json(response, { ok: true });
const redirect = (status, location) => (_, response) => response.writeHead(status, { location }).end();
const call = (method, url, input = {}, context = contextOf(), headers = []) =>
  runTool({ kind: 'http', url, method, headers }, input, context);
const secretContext = (settings) => contextOf(configOf({ Secrets: ['TOKEN'], ...settings }, { TOKEN: 'tok-123456' }));
const authorization = [['Authorization', { secret: 'TOKEN', prefix: 'Bearer ' }]];

describe('requests', () => {
  test('a POST carries JSON, secret headers and the idempotency key, over one connection', async () => {
    const server = await serve(ok);
    const post = () =>
      call('POST', `${server.url}/orders/{id}`, { id: 'a/b?c', amount: 5 }, secretContext(), authorization);
    expect(await post()).toEqual({ ok: true });
    expect(server.requests[0]).toMatchObject({
      url: '/orders/a%2Fb%3Fc',
      body: '{"amount":5}',
      headers: { authorization: 'Bearer tok-123456', 'idempotency-key': 'key-1', 'content-type': 'application/json' },
    });
    await new Promise(setImmediate);
    await post();
    expect(server.sockets.size).toBe(1);
  });

  test('a GET carries its input as the query', async () => {
    const server = await serve(ok);
    await call('GET', `${server.url}/find?v={v}`, {
      v: '1&x=2',
      q: 'a b',
      tag: ['x', 'y'],
      near: { km: 1 },
      none: null,
    });
    expect(server.requests[0].url).toBe('/find?v=1%26x%3D2&q=a%20b&tag=x&tag=y&near=%7B%22km%22%3A1%7D');
  });

  test.each([
    ['text/plain; charset=windows-1252', Buffer.from([0x80, 0xe9]), '€é'],
    ['application/problem+json', '\ufeff{"a":1}', { a: 1 }],
    ['application/json', 'not json', 'not json'],
    ['text/plain', '', null],
    ['image/png', Buffer.from([0x89, 0x50]), { fileId: 'file_1', filename: 'chart', mimeType: 'image/png', size: 2 }],
  ])('reads a compressed body of type %s', async (type, body, expected) => {
    const server = await serve((_, response) =>
      response.writeHead(200, { 'content-type': type, 'content-encoding': 'gzip' }).end(gzipSync(body)),
    );
    expect(await call('GET', `${server.url}/chart`)).toEqual(expected);
  });
});

describe('delivery', () => {
  test.each([
    ['a missing field', {}, []],
    ['a segment of ..', { id: '..' }, []],
    ['a segment of .', { id: '.' }, []],
    ['an empty segment', { id: '' }, []],
    ['a secret that is not listed', { id: 1 }, authorization],
    ['a line break in a header', { id: 1 }, [['X-Note', 'a\r\nX-Other: b']]],
  ])('%s is unsent', async (_, input, headers) => {
    const server = await serve(ok);
    const failure = await failureOf(call('DELETE', `${server.url}/orders/{id}`, input, contextOf(), headers));
    expect(failure).toMatchObject({ delivery: 'unsent', retryable: false });
    expect(server.requests).toEqual([]);
  });

  test('a refused connection and a failed handshake are unsent', async () => {
    expect(await failureOf(call('POST', await stoppedUrl()))).toMatchObject({ delivery: 'unsent', retryable: true });
    const plain = await serve(ok);
    expect(await failureOf(call('POST', `https://127.0.0.1:${plain.port}`))).toMatchObject({
      code: 'unreachable',
      delivery: 'unsent',
    });
  });

  test.each([
    ['before the answer', (response) => response.destroy()],
    [
      'within the answer',
      (response) => response.writeHead(200, { 'content-length': 9 }).write('{', () => response.destroy()),
    ],
  ])('a connection that breaks %s is unknown, and sent once', async (_, breakOff) => {
    const server = await serve((_, response) => breakOff(response));
    expect(await failureOf(call('POST', server.url))).toMatchObject({ code: 'connection_lost', delivery: 'unknown' });
    expect(server.requests).toHaveLength(1);
  });

  test('an abort is unknown once the request has left, and unsent before', async () => {
    const cancel = new AbortController();
    const server = await serve(() => cancel.abort());
    const post = () => failureOf(call('POST', server.url, {}, contextOf(undefined, { signal: cancel.signal })));
    expect([(await post()).delivery, (await post()).delivery, server.requests.length]).toEqual([
      'unknown',
      'unsent',
      1,
    ]);
  });

  test('a status is an answer', async () => {
    const server = await serve((_, response) =>
      response.writeHead(503, { 'retry-after': '2' }).end('{"error":\n"busy"}'),
    );
    const message = `POST ${server.url}/pay answered 503 Service Unavailable: {"error": "busy"}`;
    expect(await failureOf(call('POST', `${server.url}/pay?key=abc`))).toEqual({
      code: 'http_error',
      message,
      status: 503,
      retryable: true,
      retryAfterMs: 2000,
    });
  });

  test('a call that was redirected is never unsent', async () => {
    const server = await serve(redirect(303, await stoppedUrl()));
    const failure = await failureOf(call('POST', server.url, {}, contextOf(configOf({ AllowHosts: ['127.0.0.1'] }))));
    expect([failure.code, failure.delivery]).toEqual(['unreachable', undefined]);
  });

  test.each([
    ['declared', (response) => response.writeHead(200, { 'content-length': 1e9 }).flushHeaders()],
    ['streamed', (response) => response.write('x'.repeat(5000))],
    [
      'compressed',
      (response) => response.writeHead(200, { 'content-encoding': 'gzip' }).end(gzipSync('x'.repeat(1e6))),
    ],
  ])('a %s body past ValueSize is refused without waiting for its end', async (_, send) => {
    const server = await serve((_, response) => send(response));
    const failure = await failureOf(
      call('GET', server.url, {}, contextOf(configOf({ Ceilings: { ValueSize: 4000 } }))),
    );
    expect(failure).toMatchObject({ retryable: false, message: expect.stringContaining('ValueSize ceiling of 4000') });
  });
});

describe('the network rule', () => {
  test('tells public addresses from all others', () => {
    const open = ['8.8.8.8', '172.32.0.1', '2606:4700::1111', '::ffff:8.8.8.8', '64:ff9b::808:808'];
    const closed = [
      ...['0.0.0.0', '10.1.2.3', '100.64.0.1', '127.8.8.8', '169.254.0.9', '172.16.0.1', '192.168.1.1', '198.18.0.1'],
      ...['224.0.0.1', '255.255.255.255', '::', '::1', '::7f00:1', 'fe80::1', 'fec0::1', 'fd00::1', 'ff02::1'],
      ...['::ffff:10.0.0.1', '64:ff9b::a00:1', '2002:a00:1::', '2001:db8::1', 'nonsense'],
    ];
    expect([...open, ...closed].filter(isPublicAddress)).toEqual(open);
  });

  test('trusts listed hosts and written origins, and nothing near them', () => {
    const trust = { hosts: ['Wiki', '::1', 'db:81'], origins: ['http://crm'] };
    const trusted = ['http://wiki:9', 'http://[::1]', 'http://db:81', 'http://crm/a', 'https://crm'];
    const others = ['http://wiki.example', 'http://db', 'http://crm:8080', 'http://crm@other'];
    expect([...trusted, ...others].filter((url) => isTrusted(new URL(url), trust))).toEqual(trusted);
  });

  test.each(['127.0.0.1', 'localhost'])(
    '%s from data is blocked, even with a trusted connection open',
    async (host) => {
      const server = await serve(ok);
      const fromData = (context) => call('GET', `http://{host}:${server.port}/`, { host }, context);
      await fromData(contextOf(configOf({ AllowHosts: [host] })));
      const message = expect.stringContaining(`--allow-host ${host}`);
      expect(await failureOf(fromData())).toEqual({
        code: 'blocked_host',
        message,
        delivery: 'unsent',
        retryable: false,
      });
      expect(server.requests).toHaveLength(1);
    },
  );

  test('a redirect to another private origin is blocked; if allowed, it gets no credentials', async () => {
    const target = await serve(ok);
    const server = await serve(redirect(307, target.url));
    const post = (input, context) => call('POST', server.url, input, context, [...authorization, ['X-Team', 'blue']]);
    const allowed = secretContext({ AllowHosts: ['127.0.0.1'] });
    expect((await failureOf(post({}, secretContext()))).code).toBe('blocked_host');
    expect((await failureOf(post({ key: 'tok-123456' }, allowed))).code).toBe('bad_redirect');
    await post({ a: 1 }, allowed);
    expect(target.requests).toMatchObject([{ method: 'POST', body: '{"a":1}' }]);
    expect(JSON.stringify(target.requests)).not.toMatch(/tok-123456|blue/);
  });

  test('redirects within an origin keep the headers, and end', async () => {
    const server = await serve(redirect(302, '/again'));
    const failure = await failureOf(call('POST', server.url, {}, secretContext(), authorization));
    expect([failure.code, server.requests.length]).toEqual(['bad_redirect', 11]);
    expect(server.requests[1]).toMatchObject({
      method: 'GET',
      body: '',
      headers: { authorization: 'Bearer tok-123456' },
    });
  });
});
