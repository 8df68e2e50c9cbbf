import fc from 'fast-check';
import { expect, test } from 'vitest';
import { excerpt, readSecret, redact } from '../../src/activities/tools/secrets.ts';
import { configOf } from './loopback.ts';

const withSecret = (value) => configOf({ Secrets: ['TOKEN', 'UNSET'] }, { TOKEN: value, OTHER: 'not listed' });

test('reads only secrets that are listed and set', () => {
  const config = withSecret('hunter22');
  expect(readSecret(config, 'TOKEN')).toBe('hunter22');
  expect(() => readSecret(config, 'OTHER')).toThrow('Add it to Secrets');
  expect(() => readSecret(config, 'UNSET')).toThrow('set UNSET in the environment');
});

test('masks a secret however it is echoed', () => {
  const base = withSecret('');
  const secrets = fc
    .string({ unit: fc.constantFrom(...'abZ09_-+/= &"\\<%é✓😀\n'), minLength: 8, maxLength: 30 })
    .map((s) => `k${s}z`);
  const echoes = [
    (text) => text,
    encodeURIComponent,
    (text) => encodeURIComponent(encodeURIComponent(text)),
    (text) => new URLSearchParams({ text }).toString().slice(5),
    (text) => JSON.stringify(text).slice(1, -1).replaceAll('/', '\\/'),
    (text) => text.replace(/[^a-z0-9]/gi, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`),
    (text) => text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('"', '&#34;'),
    (text) => Buffer.from(text).toString('base64'),
  ];
  fc.assert(
    fc.property(secrets, fc.string({ maxLength: 5 }), (secret, user) => {
      const config = { ...base, env: { TOKEN: secret } };
      for (const echo of echoes) expect(redact(config, `(${echo(secret)})`)).toBe('([redacted])');
      expect(redact(config, Buffer.from(`${user}:${secret}!`).toString('base64url'))).toContain('[redacted]');
    }),
    { seed: 7, numRuns: 40 },
  );
});

test('masks keys and numbers, and keeps __proto__ a plain key', () => {
  const value = JSON.parse('{"__proto__":{"pin 48151623":[48151623,4]}}');
  expect(JSON.stringify(redact(withSecret('48151623'), value))).toBe(
    '{"__proto__":{"pin [redacted]":["[redacted]",4]}}',
  );
});

test("masks the config's own credentials, but no plain setting or stand-in key", () => {
  const config = configOf(
    {
      Providers: { local: { Kind: 'OpenAICompatible', BaseUrl: 'http://127.0.0.1/v1', ApiKey: 'none' } },
      McpServers: {
        web: { Url: 'http://127.0.0.1/mcp', Headers: { Authorization: 'Bearer written-out' } },
        files: { Command: 'files', Env: { ROOT: '/srv/documents', PASS: { Secret: 'FILES_PASS' } } },
      },
    },
    { OPENAI_API_KEY: 'sk-0123456789', FILES_PASS: 'opensesame' },
  );
  expect(redact(config, 'sk-0123456789 written-out opensesame none /srv/documents')).toBe(
    '[redacted] [redacted] [redacted] none /srv/documents',
  );
});

test('an excerpt never ends in half a secret', () => {
  expect(excerpt(withSecret('hunter22'), 'key: hunter22 was refused', 10)).toBe('key: [reda…');
});

test('with no secrets, the value is not even copied', () => {
  const value = { list: [1] };
  expect(redact(configOf(), value)).toBe(value);
});
