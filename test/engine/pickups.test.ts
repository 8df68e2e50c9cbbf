import { join } from 'node:path';
import { Context } from '@temporalio/activity';
import Sqlite from 'better-sqlite3';
import { expect, test } from 'vitest';
import { useStepwell } from '../support/stepwell.ts';
import { flow } from './scenarios.ts';

const pickups = [];
/** Loses each call once it is made, and notes what a crash at that moment would leave in the journal. */
const observer = {
  recorded() {},
  called() {
    const db = new Sqlite(join(sw.config.home, 'stepwell.db'), { readonly: true });
    pickups.push({
      local: Context.current().info.isLocal,
      claims: db.prepare('select claims from calls').pluck().get(),
    });
    db.close();
    throw new Error('The call was lost.');
  },
};
const sw = useStepwell({ worker: { observer } });

test('a local call that keeps being lost is counted in the journal, and sent again three times at most', async () => {
  const run = await sw.run(
    flow(`
Operations: [{ Tool: Read, Locator: 'embedded://readMemory' }]
Steps: [{ ExecuteTool: T, Operations: [Read], Input: { query: a }, OnExhausted: { Return: { Field: Error.Code } } }]`),
  );
  expect(run).toMatchObject({ output: 'worker_lost', usage: { calls: 1 } });
  expect(pickups).toEqual([1, 2, 3, 4].map((claims) => ({ local: true, claims })));
});
