import type { RunFacts } from '../plan/call.ts';
import type { StepResult } from '../plan/expression.ts';
import type { Json } from '../plan/json.ts';
import type { Message } from '../plan/message.ts';
import { readCache, writeCache } from '../store/cache.ts';
import { digestOf } from '../store/digest.ts';
import { loadMessages } from '../store/messages.ts';
import { recordWith } from './recording.ts';
import type { Services } from './services.ts';

export interface GuardEntry {
  run: RunFacts;
  key: Json;
}

/** What a Guard keeps of its step. */
export interface Guarded {
  output: Json;
  steps: [string, StepResult][];
  /** What the step added to the conversation, and the operations that its reply was offered. */
  messages: Message[];
  offered: string[];
}

function keyOf({ run, key }: GuardEntry): string {
  return digestOf(['guard', key, run.sharesMemory && run.memory, run.nature === 'rehearsal' && run.id]);
}

export function readGuard(services: Services, entry: GuardEntry): Promise<Guarded | undefined> {
  return recordWith(services, entry.run.id, undefined, (tx, run) => readCache<Guarded>(tx, keyOf(entry), run.id));
}

/** `said` is the conversation after the step, whose last `count` messages are the step's. */
export function writeGuard(
  services: Services,
  entry: GuardEntry & { ttlMs: number },
  kept: Omit<Guarded, 'messages'>,
  said: { head: string | null; pending: Message[]; count: number },
): Promise<void> {
  return recordWith(services, entry.run.id, undefined, async (tx, { id: runId }) => {
    const stored = said.count > said.pending.length ? await loadMessages(tx, runId, said.head) : [];
    const messages = said.count ? [...stored, ...said.pending].slice(-said.count) : [];
    await writeCache(tx, { key: keyOf(entry), value: { ...kept, messages }, ttlMs: entry.ttlMs, runId });
  });
}
