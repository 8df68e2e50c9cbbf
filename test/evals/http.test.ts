import { expect, test } from 'vitest';
import { useServed } from '../service/served.ts';
import { datasetOf, echo, echoes, evaluate, evaluatorsOf } from './lab.ts';

const served = useServed();
const { stepwell: sw, call } = served;

test('datasets, evaluators, experiments and reports go over HTTP, as the OpenAPI document says', async () => {
  const { remote } = served;
  await sw.push(echo);
  const dataset = await remote.datasets.push('echo', datasetOf(sw, { a: echoes('1', 1), b: echoes(2) }));
  await remote.evaluators.push('echo', evaluatorsOf([{ name: 'diff', type: 'exact-diff' }]));
  expect((await call('GET /v1/workflows/echo/evaluators')).body).toMatchObject({
    passThreshold: 0.7,
    evaluators: [{ name: 'diff' }],
  });
  expect((await call('POST /v1/datasets', await remote.datasets.download('echo'))).body).toEqual(dataset);

  const started = await call('POST /v1/workflows/echo/experiments', { repeat: 2 });
  const before = await remote.experiments.get(started.body.id).result();
  expect([started.status, before.passed, before.total]).toEqual([201, true, 4]);
  const after = await evaluate(sw, echo, { a: echoes('1', 1) }, { client: remote, evaluators: null });
  expect((await call(`GET /v1/experiments/${after.id}`)).body.examples).toMatchObject([{ name: 'a', passed: false }]);
  expect((await call('GET /v1/experiments?workflow=echo')).body.items.map(({ id }) => id)).toEqual([
    after.id,
    before.id,
  ]);
  expect(
    (await call(`GET /v1/experiments/${before.id}/compare/${after.id}?regressionThreshold=0.5`)).body.regressions,
  ).toBe(1);
  expect((await call(`GET /v1/experiments/${after.id}?format=csv`)).body).toContain('value is ""1"", expected 1');
  expect((await call(`GET /v1/experiments/${after.id}?format=junit`)).body).toContain('failures="1"');

  const saved = await remote.datasets.fromRun(after.by.a.runId, 'c');
  expect((await remote.datasets.push('echo', saved, { append: true })).examples).toHaveLength(3);
  await remote.experiments.get(after.id).delete();
  expect((await call(`GET /v1/experiments/${after.id}/progress`)).status).toBe(404);
});

test.each([
  ['PUT /v1/workflows/Echo/dataset', 'no ZIP', 422],
  ['PUT /v1/workflows/Echo/dataset', undefined, 400],
  ['PUT /v1/workflows/Echo/evaluators', 'evaluators: [{ name: a }]', 422],
  ['POST /v1/workflows/Echo/experiments', { dataset: '.' }, 404],
  ['POST /v1/workflows/Echo/experiments', { evaluators: 'evaluators.yaml' }, 422],
  ['POST /v1/workflows/Echo/experiments', { repeat: 101 }, 422],
  ['POST /v1/workflows/echo/experiments', { live: true }, 403],
])('%s with %j gives %i', async (line, body, status) => {
  await sw.push(echo);
  expect((await call(line, body)).status).toBe(status);
});
