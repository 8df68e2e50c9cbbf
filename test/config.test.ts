import { mkdirSync, mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { ensureHome } from '../src/config/home.ts';
import { ConfigError, loadConfig } from '../src/config/load.ts';
import { defaultCeilings } from '../src/plan/limits.ts';
import { connectionOptions } from '../src/temporal/connection.ts';

function folder(files = {}) {
  const cwd = mkdtempSync(join(tmpdir(), 'stepwell-config-'));
  onTestFinished(() => rmSync(cwd, { recursive: true }));
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(cwd, name)), { recursive: true });
    writeFileSync(join(cwd, name), text);
  }
  return cwd;
}

function mistakes(files, env = {}, file = undefined) {
  const cwd = folder(files);
  try {
    loadConfig({ cwd, env, file });
  } catch (error) {
    expect(error).toBeInstanceOf(ConfigError);
    return error.message.replaceAll(`${cwd}/`, '').split('\n');
  }
  return [];
}

const whole = `Providers:
  local: { Kind: OpenAICompatible, BaseUrl: "http://127.0.0.1:8080/v1", ApiKey: { Secret: LOCAL_KEY }, Timeout: 5s }
  canned: { Kind: Scripted, Replies: replies.yaml }
  openai: { Concurrency: 4 }
Models:
  Default: [local/big, local/org/small-1.5]
  Demo: canned/any
Prices:
  local/big: { Input: 3, Output: 15 }
Ceilings: { Rounds: 7, TurnDuration: PT1M }
Secrets: [CRM_TOKEN]
Variables: { ZIP: 01234, RELEASE: 1.10 }
AllowHosts:
McpServers:
  files: { Command: npx, Args: [serve, 08], Env: { TOKEN: { Secret: CRM_TOKEN } } }
  crm: { Url: "https://crm.example/mcp", Headers: { Authorization: { Secret: CRM_TOKEN, Prefix: "Bearer " } } }
Temporal: { Address: "localhost:7233", TaskQueue: mine, UiUrl: "http://localhost:8233" }
Database: postgres://localhost/stepwell
`;

test('an empty folder has the built-in providers, no model and the embedded server', () => {
  const cwd = folder();
  const config = loadConfig({ cwd, env: {} });
  expect(Object.keys(config.providers)).toEqual(['openai', 'anthropic', 'google', 'ollama']);
  expect(config).toMatchObject({ home: join(cwd, '.stepwell'), ceilings: defaultCeilings });
  expect([config.models, config.temporal]).toEqual([{}, { namespace: 'default', taskQueue: 'stepwell' }]);
});

test.each([
  ['as written', (text) => text],
  ['with a BOM and CRLF', (text) => `\uFEFF${text.replaceAll('\n', '\r\n')}`],
])('reads every setting %s, with paths relative to the file', (_, save) => {
  const cwd = folder({
    'etc/s.yaml': save(whole),
    'etc/replies.yaml': '',
    '.env': save('A=1\n  \nB="x y"\nnotes\nC=file\n'),
  });
  expect(loadConfig({ cwd, file: 'etc/s.yaml', env: { C: 'shell' } })).toMatchObject({
    env: { A: '1', B: 'x y', C: 'shell' },
    providers: {
      local: { baseUrl: 'http://127.0.0.1:8080/v1', apiKey: { secret: 'LOCAL_KEY' }, timeoutMs: 5000 },
      canned: { kind: 'Scripted', replies: join(cwd, 'etc/replies.yaml') },
      openai: { kind: 'OpenAI', apiKey: { secret: 'OPENAI_API_KEY' }, concurrency: 4 },
    },
    models: { Default: ['local/big', 'local/org/small-1.5'], Demo: ['canned/any'] },
    prices: { 'local/big': { Input: 3, Output: 15 } },
    ceilings: { Rounds: 7, TurnDuration: 60_000, Depth: 32 },
    secrets: ['CRM_TOKEN'],
    variables: { ZIP: '01234', RELEASE: '1.10' },
    allowHosts: [],
    mcpServers: {
      files: { command: 'npx', args: ['serve', '08'], env: { TOKEN: { secret: 'CRM_TOKEN' } }, cwd: join(cwd, 'etc') },
      crm: { headers: { Authorization: { secret: 'CRM_TOKEN', prefix: 'Bearer ' } } },
    },
    temporal: { address: 'localhost:7233', taskQueue: 'mine', uiUrl: 'http://localhost:8233' },
    database: 'postgres://localhost/stepwell',
  });
});

test('the environment overrides the file', () => {
  const cwd = folder({ 'stepwell.yaml': whole, 'replies.yaml': '' });
  const env = {
    STEPWELL_MODEL: 'Demo, ollama/small',
    STEPWELL_HOME: 'state',
    STEPWELL_DATABASE_URL: 'postgresql://db/other',
    TEMPORAL_ADDRESS: 'temporal:7233',
    TEMPORAL_NAMESPACE: 'team',
    ANTHROPIC_BASE_URL: 'http://127.0.0.1:1/',
    GEMINI_API_KEY: 'key',
    OLLAMA_HOST: '0.0.0.0',
  };
  expect(loadConfig({ cwd, env })).toMatchObject({
    home: join(cwd, 'state'),
    models: { Default: ['canned/any', 'ollama/small'] },
    database: 'postgresql://db/other',
    temporal: { address: 'temporal:7233', namespace: 'team' },
    providers: {
      anthropic: { baseUrl: 'http://127.0.0.1:1/v1' },
      google: { apiKey: { secret: 'GEMINI_API_KEY' } },
      ollama: { baseUrl: 'http://127.0.0.1:11434/v1' },
    },
  });
});

test("Temporal's variables become connection options", () => {
  const cwd = folder({ 'client.pem': 'CERT' });
  const options = (env) => connectionOptions(loadConfig({ cwd, env: { TEMPORAL_ADDRESS: 't:1', ...env } }).temporal);
  expect(options({})).toEqual({ address: 't:1', tls: false });
  expect(options({ TEMPORAL_API_KEY: 'k' })).toMatchObject({ tls: true, apiKey: 'k' });
  expect(options({ TEMPORAL_API_KEY: 'k', TEMPORAL_TLS: 'false' }).tls).toBe(false);
  const { tls } = options({
    TEMPORAL_TLS_CLIENT_CERT_PATH: 'client.pem',
    TEMPORAL_TLS_CLIENT_KEY_DATA: 'KEY',
    TEMPORAL_TLS_SERVER_NAME: 'name',
  });
  expect(tls).toEqual({
    serverNameOverride: 'name',
    clientCertPair: { crt: Buffer.from('CERT'), key: Buffer.from('KEY\n') },
  });
});

test('every mistake is listed once, with its place and the likely key', () => {
  const text = `Provders: {}
Providers:
  local: { Kind: OpenAICompatible, baseURL: "http://127.0.0.1:8080" }
  other: { Kind: Claude, Timeout: soon }
  canned: { Kind: Scripted, Replies: gone.yaml }
Models:
  Default: [local/big, opnai/small, big]
Prices:
  local/big-1.5: { Input: -1 }
Ceilings: { TurnDuration: 30 }
McpServers:
  files: { Args: [x] }
Database: mysql://user:hunter2@db
`;
  const env = { STEPWELL_MODEL: 'antropic/x', TEMPORAL_API_KEY: 'k' };
  expect(mistakes({ 'stepwell.yaml': text }, env)).toMatchInlineSnapshot(`
    [
      "stepwell.yaml:1:1: Provders is not a setting. Did you mean Providers?",
      "stepwell.yaml:3:36: Providers.local.baseURL is not a setting. Did you mean BaseUrl?",
      "stepwell.yaml:4:12: Providers.other.Kind must be one of "OpenAI","Anthropic","Google","OpenAICompatible","Scripted".",
      "stepwell.yaml:4:26: Providers.other.Timeout must be a duration above zero, such as PT30S, 5m or 2h, not "soon".",
      "stepwell.yaml:5:29: Providers.canned.Replies names gone.yaml, which does not exist.",
      "stepwell.yaml:7:24: "opnai/small" names no provider that exists. Did you mean openai?",
      "stepwell.yaml:7:37: "big" must be written provider/id. The providers are openai, anthropic, google, ollama, local, other, canned.",
      "stepwell.yaml:9:3: Prices.local/big-1.5.Output is required.",
      "stepwell.yaml:9:20: Prices.local/big-1.5.Input must be >= 0.",
      "stepwell.yaml:10:13: Ceilings.TurnDuration must be string, not number.",
      "stepwell.yaml:12:3: McpServers.files needs a Command or a Url.",
      "stepwell.yaml:13:1: Database must be a URL that starts with postgres://.",
      "TEMPORAL_ADDRESS: It is not set, though an API key or TLS is. The embedded server takes neither.",
      "STEPWELL_MODEL: "antropic/x" names no provider that exists. Did you mean anthropic?",
    ]
  `);
});

test.each([
  ['Models: [', /^stepwell.yaml:1:\d+: Flow sequence/],
  ['Secrets: [A]\nSecrets: [B]', /^stepwell.yaml:2:1: Map keys must be unique/],
  ['Models:\n\tDefault: openai/x', /^stepwell.yaml:2:1: This line has a tab/],
  ['- Models', /must be a map of settings/],
  ['Providers: { a: 3, b: null }\nPrices: []', /^stepwell.yaml:1:14: Providers.a must be object/],
  ['Models: *gone', /alias/],
  [Buffer.from('\uFEFFModels: {}', 'utf16le'), /not UTF-8/],
])('a broken file is refused with its cause: %j', (text, cause) => {
  expect(mistakes({ 'stepwell.yaml': text })[0]).toMatch(cause);
});

test('a named file must exist', () => {
  expect(mistakes({}, {}, 'gone.yaml')).toEqual(['gone.yaml: There is no such file.']);
});

test('the state folder is private and ignores itself', () => {
  const home = join(folder(), 'state');
  ensureHome({ home });
  expect(statSync(home).mode & 0o777).toBe(0o700);
  expect(readFileSync(join(home, '.gitignore'), 'utf8')).toBe('*\n');
});

test('a no-break space after a key is named', () => {
  const cwd = folder({ 'stepwell.yaml': 'Models:\u00A0{}\n' });
  expect(() => loadConfig({ cwd, env: {} })).toThrow('no-break space');
});
