import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { temporal } from '@temporalio/proto';
import Sqlite from 'better-sqlite3';
import pg from 'pg';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { loadConfig } from '../../src/config/load.ts';
import { connect } from '../../src/evals/connect.ts';
import { nodesOf } from '../../src/plan/walk.ts';
import { openStore } from '../../src/store/store.ts';
import { StoreCodec } from '../../src/temporal/codec.ts';
import { InterpreterWorker, workflowBundle } from '../../src/worker/interpreter-worker.ts';
import { installRuntime } from '../../src/worker/runtime.ts';
import { onBothDatabases } from '../engine/databases.ts';

const released = 'test/fixtures/released';

/** Copies a SQLite store to Postgres at its own format. Its tables are declared in SQL that both take. */
async function copyToPostgres(file, url) {
  const sqlite = new Sqlite(file);
  const postgres = new pg.Client(url);
  await postgres.connect();
  const schema = sqlite.prepare('select type, name, sql from sqlite_schema where sql is not null order by rowid').all();
  for (const { type, name, sql } of schema) {
    await postgres.query(sql);
    for (const row of type === 'table' ? sqlite.prepare(`select * from ${name}`).raw().all() : []) {
      await postgres.query(`insert into ${name} values (${row.map((_, i) => `$${i + 1}`)})`, row);
    }
  }
  sqlite.close();
  await postgres.end();
}

/** What users stored with each release: it must read the same, and its histories must replay, for ever. */
onBothDatabases((database) => {
  describe.each(readdirSync(released))('what release %s stored', (release) => {
    const read = (name) => gunzipSync(readFileSync(join(released, release, `${name}.gz`)));
    let home = '';
    let config = null;
    beforeAll(async () => {
      home = mkdtempSync(join(tmpdir(), 'stepwell-replay-'));
      const url = await database();
      const file = join(home, url ? 'source.db' : 'stepwell.db');
      writeFileSync(file, read('stepwell.db'));
      if (url) await copyToPostgres(file, url);
      config = loadConfig({ cwd: home, env: { STEPWELL_HOME: home, STEPWELL_DATABASE_URL: url } });
    });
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
});
