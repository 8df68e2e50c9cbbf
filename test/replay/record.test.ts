import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { temporal } from '@temporalio/proto';
import { sql } from 'kysely';
import { describe, expect, test } from 'vitest';
import { openStore } from '../../src/store/store.ts';
import { temporalOf } from '../engine/temporal.ts';
import { useStepwell } from '../support/stepwell.ts';
import { recordings } from './recordings.ts';

const { RECORD } = process.env;

/** `RECORD=<name> npx vitest run test/replay/record` adds a folder of fixtures, and refuses to replace one. */
describe.runIf(RECORD)('recording', () => {
  const sw = useStepwell();

  test('saves a store, what it reads as, and the histories of its runs', async () => {
    const folder = join('test/fixtures/released', RECORD);
    mkdirSync('test/fixtures/released', { recursive: true });
    mkdirSync(folder);
    const save = (name, bytes) => writeFileSync(join(folder, `${name}.gz`), gzipSync(bytes));
    for (const record of Object.values(recordings)) await record(sw);
    await sw.worker.drained();
    await sw.stopWorker();

    const runs = [];
    for (const { id } of (await sw.client.runs.list()).items) {
      runs.push({ run: await sw.client.runs.get(id).read(), events: await sw.events({ id }) });
    }
    expect(
      runs
        .map(({ run }) => run.status)
        .sort()
        .join(),
    ).toBe('completed,completed,completed,failed,waiting,waiting');
    const { workflow } = await temporalOf(sw);
    const histories = [];
    for await (const { workflowId, runId } of workflow.list({
      query: `TaskQueue = "${sw.config.temporal.taskQueue}"`,
    })) {
      const history = await workflow.getHandle(workflowId, runId).fetchHistory();
      // An identity names the machine.
      for (const part of history.events.flatMap(Object.values)) if (part?.identity) part.identity = 'recorder';
      for (const part of history.events.flatMap(Object.values))
        if (part?.taskQueue?.normalName) part.taskQueue.name = 'sticky';
      histories.push({
        workflowId,
        history: Buffer.from(temporal.api.history.v1.History.encode(history).finish()).toString('base64'),
      });
    }
    const store = await openStore(sw.config);
    await sql`vacuum into ${join(sw.folder, 'copy.db')}`.execute(store.db);
    await store.close();
    save('stepwell.db', readFileSync(join(sw.folder, 'copy.db')));
    save('runs.json', JSON.stringify(runs));
    save('histories.json', JSON.stringify(histories));
  });
});
