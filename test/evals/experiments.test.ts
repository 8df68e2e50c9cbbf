import { afterAll, describe, expect, test } from 'vitest';
import { connect } from '../../src/evals/connect.ts';
import { eventually, gate } from '../service/processes.ts';
import { noPostgres, startPostgres } from '../support/postgres.ts';
import { never, useStepwell } from '../support/stepwell.ts';
import { begin, chat, datasetOf, detailsOf, echo, echoes, evaluate, evaluatorsOf } from './lab.ts';

const Prices = { 'mock/main': { Input: 1000, Output: 2000 } };
const says = (Prompt, Content = Prompt, meta = {}) => ({ input: { Prompt }, expected: { Content }, meta });
const script = (name, body) => ({
  name,
  type: 'custom-script',
  config: {
    function: `type Side = { data: { value: any } };\nfunction scoreScript(expected: Side, actual: Side): number { ${body} } // end`,
  },
});

describe('on SQLite', () => {
  const sw = useStepwell({ config: { Prices } });

  test('with no evaluators the match is strict and partial', async () => {
    const examples = {
      partial: echoes({ a: 1, b: 2 }, { a: 1 }),
      coerced: echoes('1', 1),
      longer: echoes([1, 2], [1]),
      blank: echoes(1, null),
    };
    const { examples: results } = await evaluate(sw, echo, examples);
    expect(results.filter(({ passed }) => passed).map(({ name }) => name)).toEqual(['partial']);
  });

  test('the score is the weighted mean of those that apply; a script that throws scores 0, and a bad score is an error', async () => {
    const own = script(
      'own',
      'const { value } = actual.data; if (value === "throw") throw new Error("no"); return value === "endless" ? 1 + scoreScript(expected, actual) : value;',
    );
    const evaluators = evaluatorsOf([
      { name: 'diff', type: 'exact-diff' },
      { ...own, weight: 3 },
    ]);
    const examples = {
      meets: echoes(0.6),
      under: echoes(0.5),
      alone: { input: { value: 0.8 } },
      throws: echoes('throw'),
      over: echoes(2),
      endless: echoes('endless'),
    };
    const { by } = await evaluate(sw, echo, examples, { evaluators });
    expect(by).toMatchObject({
      meets: { score: 0.7, passed: true, scores: { diff: 1, own: 0.6 } },
      under: { score: 0.625, passed: false },
      alone: { score: 0.8, passed: true, scores: { diff: null } },
      throws: { score: 0.25, error: null },
      over: { score: null, passed: false, error: 'own: Its score is 2, which is not from 0 to 1.' },
      endless: { score: null, error: expect.stringContaining('ran out of stack') },
    });
  });

  test('a judge sees both values, keeps its model under --model, and never passes without a verdict', async () => {
    const judge = (config) =>
      evaluatorsOf([
        { name: 'tone', type: 'llm-judge', config: { promptExtension: 'Is it {{ polite }}?', ...config } },
      ]);
    const verdicts = {
      kind: { json: { rationale: 'Kind.', score: 0.9 } },
      wild: { json: { rationale: '', score: 7 } },
      mute: 'I cannot say.',
    };
    sw.model.replies(({ system, last }) =>
      system.includes('polite') ? verdicts[/kind|wild|mute/.exec(last)[0]] : last,
    );
    const examples = { kind: says('kind', 'wanted'), wild: says('wild'), mute: says('mute') };
    const { by, ...experiment } = await evaluate(sw, chat, examples, { evaluators: judge(), model: ['mock/other'] });
    expect([by.kind.score, detailsOf(by.kind)]).toEqual([0.9, ['Kind.']]);
    expect([by.wild, by.mute]).toMatchObject(
      [/not from 0 to 1/, /gave no verdict/].map((why) => ({ passed: false, error: expect.stringMatching(why) })),
    );
    expect(experiment).toMatchObject({ model: ['mock/other'], models: ['mock/other'], tokens: 45, cost: null });
    expect(by.kind.trials[0].judging).toMatchObject({ tokens: 15, cost: 0.02 });
    const asked = sw.model.requests.find(({ last }) => last.includes('wanted'));
    expect(asked).toMatchObject({
      model: 'main',
      system: expect.stringContaining('Is it {{ polite }}?'),
      last: expect.stringContaining('"kind"'),
    });

    sw.model.replies(({ all }) => ({ json: { rationale: '', label: all.includes('superb') ? 'superb' : 'fair' } }));
    const evaluators = judge({ mode: 'discrete', labels: { good: 1, fair: 0.75 }, model: 'mock/judge' });
    const labelled = await evaluate(sw, echo, { fair: echoes('fair'), superb: echoes('superb') }, { evaluators });
    expect(labelled.by).toMatchObject({
      fair: { score: 0.75, trials: [{ verdicts: [{ label: 'fair' }] }] },
      superb: { score: null },
    });
    await expect(begin(sw, echo, { a: echoes(1) }, { evaluators: judge({ model: 'nowhere' }) })).rejects.toMatchObject({
      code: 'no_model',
    });
  });

  test('repeats show the spread, and no more run at once than asked', async () => {
    sw.model.replies((_, count) => (count === 2 ? 'no' : 'yes'));
    const { by, ...experiment } = await evaluate(
      sw,
      chat,
      { a: says('yes'), b: says('yes') },
      { repeat: 2, concurrency: 1 },
    );
    expect(by.a).toMatchObject({
      score: 0.5,
      passed: false,
      runId: by.a.trials[1].runId,
      spread: { min: 0, max: 1, deviation: expect.closeTo(Math.SQRT1_2) },
    });
    expect(experiment).toMatchObject({
      total: 4,
      failed: 1,
      score: 0.75,
      tokens: 60,
      cost: 0.08,
      spread: { min: 0.5, max: 1 },
    });
    expect(sw.model.peak).toBe(1);
  });

  test('compare names what got worse, even behind an unchanged total', async () => {
    const examples = { worse: says('a'), better: says('b'), same: says('c') };
    sw.model.replies(({ last }) => (last === 'b' ? 'no' : last));
    const before = await evaluate(sw, chat, { ...examples, gone: says('d') });
    sw.model.replies(({ last }) => (last === 'a' ? 'no' : last));
    const after = await evaluate(sw, chat, { ...examples, fresh: says('e') });
    const { compare } = sw.client.experiments;
    const comparison = await compare(before.id, after.id, { sort: 'delta-asc' });
    expect(comparison).toMatchObject({
      regressions: 1,
      improvements: 1,
      totals: { score: { delta: 0 }, cost: { before: 0.06 } },
    });
    expect(comparison.examples.map(({ name, outcome }) => `${name} ${outcome}`)).toEqual([
      'worse regressed',
      'fresh added',
      'gone removed',
      'same unchanged',
      'better improved',
    ]);
    expect(comparison.examples[0].evaluators).toEqual({ match: { before: 1, after: 0, delta: -1 } });
    expect(await compare(before.id, after.id, { regressionThreshold: 1 })).toMatchObject({ regressions: 0 });
    await expect(compare(before.id, (await evaluate(sw, echo, { a: echoes(1) })).id)).rejects.toThrow(
      /tested Chat, and .* tested echo/,
    );
  });
});

const servers = [];
afterAll(() => Promise.all(servers.map((server) => server.close())));

for (const database of ['SQLite', 'Postgres']) {
  describe.skipIf(database === 'Postgres' && noPostgres)(`durability on ${database}`, () => {
    const sw = useStepwell({
      async config() {
        if (database === 'SQLite') return {};
        const postgres = await startPostgres();
        servers.push(postgres);
        return { Database: await postgres.newDatabase() };
      },
    });

    test('an interrupted experiment goes on, in two clients at once, and asks nothing twice', async () => {
      const evaluators = evaluatorsOf([
        { name: 'tone', type: 'llm-judge', config: { promptExtension: 'Is it polite?' } },
      ]);
      const examples = Object.fromEntries(
        [1, 2, 3, 4].map((n) => [`e${n}`, says(`${n}\0`, 'x', { turns: [{ Prompt: `${n}b` }, { Prompt: `${n}c` }] })]),
      );
      const [first, ...others] = await Promise.all([1, 2, 3].map(() => connect({ config: sw.config })));
      const { opened: closed, open } = gate();
      sw.model.replies(async ({ system, last }) => {
        if (last === '2b') await first.close().then(open);
        return system.includes('polite') ? { json: { rationale: '\0', score: 1 } } : last;
      });
      const { id } = await begin(sw, chat, examples, { client: first, evaluators, concurrency: 1 });
      await closed;
      expect(await sw.client.experiments.get(id).result()).toMatchObject({
        status: 'interrupted',
        done: 1,
        passed: false,
      });
      await expect(sw.client.experiments.compare(id, id)).rejects.toThrow('1 of 4 runs done');

      const results = await Promise.all(
        others.map((client) => evaluate(sw, chat, examples, { client, evaluators, resume: true })),
      );
      await Promise.all(others.map((client) => client.close()));
      expect(results).toMatchObject([1, 2].map(() => ({ id, passed: true, done: 4, tokens: 4 * 3 * 15 })));
      expect(sw.model.requests).toHaveLength(4 * 4);
    });

    test('a pushed dataset can be appended to, and its experiment cancelled and deleted with its runs', async () => {
      const { datasets, experiments, runs } = sw.client;
      await sw.push(chat);
      await expect(experiments.start('Chat')).rejects.toThrow('No dataset has been pushed');
      await datasets.push('Chat', datasetOf(sw, { a: says('a'), b: { 'meta.json': 'broken' } }));
      const { examples } = await datasets.push('Chat', datasetOf(sw, { b: says('b'), c: says('c') }), { append: true });
      expect(examples).toEqual([{ name: 'a' }, { name: 'b' }, { name: 'c' }]);

      sw.model.replies(never);
      const handle = await experiments.start('Chat', { concurrency: 2 });
      await eventually(() => expect(sw.model.requests).toHaveLength(2));
      await handle.cancel();
      await eventually(() => expect(sw.model.aborted).toBe(2));
      expect(await handle.result()).toMatchObject({ status: 'cancelled', done: 0, passed: false });
      expect((await experiments.list({ workflow: 'Chat', limit: 1 })).items).toMatchObject([{ id: handle.id }]);
      await handle.delete();
      await expect(handle.read()).rejects.toMatchObject({ code: 'not_found' });
      expect((await runs.list()).items.filter(({ tags }) => tags.includes(handle.id))).toEqual([]);
      expect([sw.model.requests.length, (await datasets.get('Chat')).examples.length]).toEqual([2, 3]);
    });
  });
}
