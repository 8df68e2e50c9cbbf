import type { Db } from './database.ts';
import type { Tables } from './tables.ts';

/** The dataset and the evaluators that were pushed with a workflow. */
export type Suite = Omit<Tables['suites'], 'workflow'>;

export async function loadSuite(db: Db, workflow: string): Promise<Suite> {
  const row = await db.selectFrom('suites').selectAll().where('workflow', '=', workflow).executeTakeFirst();
  return { dataset: row?.dataset ?? null, evaluators: JSON.parse(row?.evaluators ?? 'null') };
}

/** Changes a workflow's suite. The row is written before it is read, which makes changes take turns. */
export async function changeSuite(tx: Db, workflow: string, change: (now: Suite) => Promise<Suite>): Promise<Suite> {
  const insert = tx.insertInto('suites').values({ workflow });
  await insert.onConflict((clash) => clash.column('workflow').doUpdateSet({ workflow })).execute();
  const suite = await change(await loadSuite(tx, workflow));
  const update = tx.updateTable('suites').set({ dataset: suite.dataset, evaluators: JSON.stringify(suite.evaluators) });
  await update.where('workflow', '=', workflow).execute();
  return suite;
}
