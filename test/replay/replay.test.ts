import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { temporal } from '@temporalio/proto';
import { afterAll, describe, expect, test } from 'vitest';
import { loadConfig } from '../../src/config/load.ts';
import { connect } from '../../src/evals/connect.ts';
import { nodesOf } from '../../src/plan/walk.ts';
import { openStore } from '../../src/store/store.ts';
import { StoreCodec } from '../../src/temporal/codec.ts';
import { InterpreterWorker, workflowBundle } from '../../src/worker/interpreter-worker.ts';
import { installRuntime } from '../../src/worker/runtime.ts';

const released = 'test/fixtures/released';

/** What users stored with each release: it must read the same, and its histories must replay, for ever. */
describe.each(readdirSync(released))('what release %s stored', (release) => {
  const read = (name) => gunzipSync(readFileSync(join(released, release, `${name}.gz`)));
  const home = mkdtempSync(join(tmpdir(), 'stepwell-replay-'));
  writeFileSync(join(home, 'stepwell.db'), read('stepwell.db'));
  const config = loadConfig({ cwd: home, env: { STEPWELL_HOME: home } });
  afterAll(() => rmSync(home, { recursive: true, force: true }));

  const histories = () =>
    JSON.parse(read('histories.json')).map(({ workflowId, history }) => ({
      workflowId,
      history: temporal.api.history.v1.History.decode(Buffer.from(history, 'base64')),
    }));

  async function replayErrors(all) {
    installRuntime();
    const store = await openStore(config);
    const options = {
      workflowBundle: workflowBundle(),
      dataConverter: { payloadCodecs: [new StoreCodec(store)] },
    };
    const errors = [];
    for await (const { error } of InterpreterWorker.runReplayHistories(options, all)) errors.push(error?.name);
    await store.close();
    return errors;
  }

  test('opens whole, and holds every kind of node', async () => {
    const client = await connect({ config });
    const kinds = new Set();
    for (const { run, events } of JSON.parse(read('runs.json'))) {
      const handle = client.runs.get(run.id);
      expect(await handle.read()).toMatchObject(run);
      const stored = [];
      for await (const event of handle.events()) stored.push(event);
      expect(stored).toMatchObject(events);
      for (const { fileId, size } of run.files) expect((await handle.file(fileId)).bytes).toHaveLength(size);
      const { plan } = await client.workflows.get(run.workflow.name, run.workflow.version);
      const bodies = [plan.body, ...Object.values(plan.operations).flatMap(({ body }) => body ?? [])];
      for (const { kind } of bodies.flatMap(nodesOf)) kinds.add(kind);
    }
    await client.close();
    const all = 'block cache call choose chosen each exit fail graph invoke loop model say scope sleep value wait';
    expect([...kinds]).toEqual(expect.arrayContaining(all.split(' ')));
  });

  test('replays', async () => {
    expect(await replayErrors(histories())).toEqual(histories().map(() => undefined));
  });

  test('does not replay once a call is altered', async () => {
    const callsOf = ({ history }) =>
      history.events.flatMap((event) => event.activityTaskScheduledEventAttributes ?? []);
    const altered = histories().find((entry) => callsOf(entry).length > 0);
    callsOf(altered)[0].activityId = 'another call';
    expect(await replayErrors([altered])).toEqual(['DeterminismViolationError']);
  });
});
