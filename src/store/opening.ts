import type { StoredConversation } from '../plan/conversation.ts';
import type { Json } from '../plan/json.ts';
import type { Settings } from '../plan/limits.ts';
import { settingsFor } from '../plan/models.ts';
import type { RunOptions } from '../plan/run.ts';
import type { Opening } from '../plan/turn.ts';
import type { Db } from './database.ts';
import { digest } from './digest.ts';
import { reusableAddresses } from './journal.ts';
import { privateMemory } from './memory.ts';
import type { RunRow } from './tables.ts';
import { loadValues } from './values.ts';
import { loadVersion, resolveCallees } from './versions.ts';

/** Gathers all that the run's latest turn pins. */
export async function openingOf(db: Db, run: RunRow, settings: Settings): Promise<Opening> {
  const { id, lineage, memory, turn, workflow, version } = run;
  const { plan } = await loadVersion(db, version);
  const callees = await resolveCallees(db, plan, JSON.parse(run.callees));
  const values = await loadValues<unknown>(db, id, [run.input, run.first, run.previous, run.options]);
  const [input, first, previous, { model, allowHosts = [], rehearsal }] = values as [Json, Json, Json, RunOptions];
  const nature = rehearsal ? 'rehearsal' : plan.ephemeral ? 'ephemeral' : 'ordinary';
  return {
    run: { id, lineage, memory, sharesMemory: memory !== privateMemory(id), allowHosts, nature },
    turn,
    workflow,
    version,
    plans: Object.fromEntries([...Array.from(callees, ([ref, callee]) => [ref, callee.plan]), [workflow, plan]]),
    calleeVersions: digest(run.callees),
    settings: settingsFor(settings, model),
    trigger: JSON.parse(run.trigger) as string,
    input,
    first,
    previous,
    conversation: JSON.parse(run.conversation_before) as StoredConversation,
    rehearsal,
    reusable: await reusableAddresses(db, id),
    quick: JSON.parse(run.quick) as Opening['quick'],
    parent: run.parent ?? undefined,
  };
}
