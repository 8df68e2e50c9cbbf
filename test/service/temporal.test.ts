import { execFile, execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { connect as connectSocket } from 'node:net';
import { join } from 'node:path';
import { pipeline } from 'node:stream';
import { createServer } from 'node:tls';
import { promisify } from 'node:util';
import { expect, inject, test } from 'vitest';
import { loadConfig } from '../../src/config/load.ts';
import { connect } from '../../src/evals/connect.ts';
import { Deployment } from '../support/stepwell.ts';
import { eventually } from './processes.ts';
import { useServed, workflows } from './served.ts';

const served = useServed();
const { stepwell } = served;

const temporal = async (...args) =>
  (await promisify(execFile)(inject('temporalBinary'), ['workflow', ...args, '--address', inject('temporalAddress')]))
    .stdout;
const execute = (type, id, input) =>
  temporal('execute', '--type', type, '-w', id, '--task-queue', stepwell.config.temporal.taskQueue, '--input', input);

test("Temporal's own CLI starts a pushed workflow and answers it", async () => {
  const executed = execute('Approve', 'by-cli', '{}');
  const run = stepwell.client.runs.get('by-cli');
  await eventually(async () => expect((await run.read()).status).toBe('waiting'));
  const answer = JSON.stringify({ wait: (await run.read()).waits[0].id, value: { Approved: true } });
  await temporal('signal', '--workflow-id', 'by-cli', '--name', 'answer', '--input', answer);
  expect(await executed).toContain('"Approved":true');
  expect((await run.read()).output).toEqual({ Approved: true });
});

test('a start with a bad input is a failed execution that says why', async () => {
  await expect(execute('Echo', 'bad-by-cli', '{}')).rejects.toMatchObject({
    stdout: expect.stringContaining('Count is required'),
  });
});

test('a large value is readable only through the codec endpoint', async () => {
  const Text = 'a large value '.repeat(2000);
  const { id } = await (await stepwell.client.runs.start('Echo', { input: { Count: 1, Text } })).result();
  const result = (...flags) => temporal('result', '-w', id, '-o', 'json', ...flags);
  expect(await result()).not.toContain(Text);
  expect(await result('--codec-endpoint', served.url)).toContain(Text);
});

test('a client and a worker reach Temporal over mutual TLS', async ({ onTestFinished }) => {
  const [cert, key] = ['cert.pem', 'key.pem'].map((name) => join(stepwell.folder, name));
  const subject = ['-subj', '/CN=temporal.test', '-addext', 'subjectAltName=DNS:temporal.test'];
  const leaf = ['-addext', 'basicConstraints=critical,CA:FALSE'];
  const curve = ['-newkey', 'ec', '-pkeyopt', 'ec_paramgen_curve:P-256', '-nodes'];
  execFileSync('openssl', ['req', '-x509', ...curve, ...subject, ...leaf, '-keyout', key, '-out', cert], {
    stdio: 'pipe',
  });
  // The development server has no TLS, so a proxy that demands a client's certificate stands before it.
  const pem = { cert: readFileSync(cert), key: readFileSync(key), ca: readFileSync(cert) };
  const [host, port] = inject('temporalAddress').split(':');
  const proxy = createServer({ ...pem, requestCert: true, ALPNProtocols: ['h2'] }, (socket) =>
    pipeline(socket, connectSocket(port, host), socket, () => {}),
  );
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  const trusting = {
    TEMPORAL_ADDRESS: `127.0.0.1:${proxy.address().port}`,
    TEMPORAL_TLS_SERVER_NAME: 'temporal.test',
    TEMPORAL_TLS_SERVER_CA_CERT_PATH: cert,
  };
  const env = { ...trusting, TEMPORAL_TLS_CLIENT_CERT_PATH: cert, TEMPORAL_TLS_CLIENT_KEY_PATH: key };
  const secure = new Deployment({ env });
  onTestFinished(() => secure.stop().then(() => void proxy.close()));
  await secure.start();
  expect((await secure.run(workflows.echo, { input: { Count: 1 } })).output).toEqual({ Count: 1 });

  const anonymous = await connect({ config: loadConfig({ cwd: secure.folder, env: trusting }) });
  await expect(anonymous.attach()).rejects.toMatchObject({ code: 'unavailable' });
  await anonymous.close();
});
