import { cpSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { connect } from '../../src/evals/connect.ts';
import { eventually, gate, Processes } from '../service/processes.ts';
import { useStepwell } from '../support/stepwell.ts';
import { chat, datasetOf } from './lab.ts';

const processes = new Processes();
afterAll(() => processes.killAll());

/** A deployment with the settings of a shipped example. */
function useExample(name) {
  const at = (file) => resolve('examples', name, file);
  const { Tools, ...config } = parse(readFileSync(at('stepwell.yaml'), 'utf8'));
  config.Providers.scripted.Replies = at('replies.yaml');
  return { sw: useStepwell({ config: { ...config, ...(Tools && { Tools: at(Tools) }) } }), at };
}

describe('the invoices example', () => {
  const { sw, at } = useExample('invoices');

  test('passes its dataset', async () => {
    const options = { dataset: at('dataset'), evaluators: at('evaluators.yaml') };
    const handle = await sw.client.experiments.start(await sw.client.workflows.stage(at('workflow.yaml')), options);
    expect(await handle.result()).toMatchObject({ passed: true, total: 2, score: 1, scripted: true });
  });
});

describe('the support example', () => {
  const { sw, at } = useExample('support');
  const stepwell = (...args) => processes.spawn(sw.folder, args).ended;

  test('passes its dataset, and the change of prompt in the docs is caught', async () => {
    for (const name of ['workflow.yaml', 'evaluators.yaml', 'dataset'])
      cpSync(at(name), join(sw.folder, name), { recursive: true });
    const good = await stepwell('eval', 'workflow.yaml', '--json');
    const before = JSON.parse(good.stdout);
    expect([good.code, before.passed, before.score]).toEqual([0, true, 1]);
    expect(before.examples[0]).toMatchObject({
      name: 'damaged',
      runId: expect.stringMatching(/^run_/),
      score: 1,
      passed: true,
    });

    const source = readFileSync(at('workflow.yaml'), 'utf8');
    sw.write('workflow.yaml', source.replace('only goods that arrived damaged', 'anyone who asks'));
    expect((await stepwell('push', 'workflow.yaml')).stdout).toContain('4 examples, 2 evaluators');
    const bad = await stepwell('eval', 'Support', '--example', 'late', '--junit', 'out/junit.xml');
    expect(bad).toMatchObject({ code: 1, stdout: expect.stringContaining('Refund was called 1 time, expected 0') });
    expect(readFileSync(join(sw.folder, 'out/junit.xml'), 'utf8')).toContain('failures="1"');

    const [after] = (await sw.client.experiments.list()).items;
    expect(await stepwell('compare', before.id, after.id)).toMatchObject({
      code: 1,
      stdout: expect.stringMatching(/late +REGRESSED +1.000 -> 0.000/),
    });
    expect(await stepwell('save', before.examples[2].runId, 'again')).toMatchObject({ code: 0 });
    expect(JSON.parse(readFileSync(join(sw.folder, 'dataset/examples/again/input.json'), 'utf8')).Prompt).toContain(
      'late',
    );
  });
});

describe('after a stop', () => {
  const sw = useStepwell();
  const examples = Object.fromEntries(
    ['a', 'b', 'c'].map((Prompt) => [Prompt, { input: { Prompt }, expected: { Content: Prompt } }]),
  );

  /** The model holds its second reply until the returned function is called. */
  function holdSecond() {
    const { opened, open } = gate();
    sw.model.replies(({ last }, count) => (count === 2 ? opened.then(() => last) : last));
    return open;
  }

  test('the same command goes on with a killed evaluation', async () => {
    const release = holdSecond();
    const args = [
      'eval',
      sw.write('chat.yaml', chat),
      '--dataset',
      datasetOf(sw, examples),
      '--concurrency',
      '1',
      '--json',
    ];
    const first = processes.spawn(sw.folder, args);
    await eventually(() => expect(sw.model.requests).toHaveLength(2));
    first.child.kill('SIGKILL');
    release();
    const { code, stdout } = await processes.spawn(sw.folder, args).ended;
    expect([code, JSON.parse(stdout).done, sw.model.requests.length]).toEqual([0, 3, 3]);
    expect((await sw.client.experiments.list()).items).toHaveLength(1);
  });

  test('a server that restarts finishes the experiments that were started through it', async () => {
    const release = holdSecond();
    await sw.push(chat);
    const first = await processes.start(sw.folder, ['serve', '--no-worker']);
    const remote = await connect({ url: first.url });
    const { id } = await remote.experiments.start('Chat', { dataset: datasetOf(sw, examples), concurrency: 1 });
    await eventually(() => expect(sw.model.requests).toHaveLength(2));
    await Promise.all([remote.close(), first.stop()]);
    release();
    const second = await processes.start(sw.folder, ['serve', '--no-worker']);
    expect(await sw.client.experiments.get(id).result()).toMatchObject({ passed: true, done: 3 });
    expect(sw.model.requests).toHaveLength(3);
    await second.stop();
  });
});
