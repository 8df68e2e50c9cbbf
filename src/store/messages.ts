import { sql } from 'kysely';
import type { Message } from '../plan/message.ts';
import type { Db } from './database.ts';
import { digest } from './digest.ts';
import { type Rows, statement } from './statement.ts';
import type { Tables } from './tables.ts';
import { loadValues, Packer } from './values.ts';

const insertMessages = statement((db, rows: Rows<Tables['messages']>) =>
  db
    .insertInto('messages')
    .values(rows)
    .onConflict((clash) => clash.doNothing()),
);

/** Stores messages after `head`, and gives the new head. An id follows from the content, so a repeat adds nothing. */
export async function appendMessages(
  tx: Db,
  runId: string,
  head: string | null,
  messages: Message[],
): Promise<string | null> {
  const packer = new Packer();
  let last = head;
  const rows = messages.map((message) => {
    const parent = last;
    const body = packer.pack(message);
    last = digest(`${parent}${body}`);
    return { run_id: runId, id: last, parent, body };
  });
  await packer.save(tx, runId);
  await insertMessages(tx, rows);
  return last;
}

/** The conversation that ends at `head`, oldest message first. */
export async function loadMessages(db: Db, runId: string, head: string | null): Promise<Message[]> {
  if (head === null) return [];
  const { rows } = await sql<{ body: string }>`
    with recursive chain (parent, body, depth) as (
      select parent, body, 0 from messages where run_id = ${runId} and id = ${head}
      union all
      select m.parent, m.body, chain.depth + 1 from chain join messages m on m.run_id = ${runId} and m.id = chain.parent
    )
    select body from chain order by depth desc`.execute(db);
  const bodies = rows.map((row) => row.body);
  return loadValues<Message>(db, runId, bodies);
}
