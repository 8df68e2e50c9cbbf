import { startChild } from '@temporalio/workflow';
import { type Conversation, copyConversation } from '../plan/conversation.ts';
import type { Json } from '../plan/json.ts';
import type { Hook } from '../plan/plan.ts';
import { shortHash } from '../plan/short-hash.ts';
import { hookWorkflowId, type Opening } from '../plan/turn.ts';
import type { TurnState } from './turn.ts';

/** A hook that is due. It runs as an abandoned child workflow, so it can neither delay nor fail its turn. */
export interface HookStart {
  id: string;
  name: string;
  /** Tells apart the runs of one hook in one turn. */
  occasion: string;
  event: Json;
  conversation: Conversation;
}

/** Queues the hooks that listen for an event. They start once the store has it. */
export function queueHooks(state: TurnState, on: Hook['on'], event: Json, occasion: string = ''): void {
  const { opening, root } = state;
  if (state.hook || !root.conversation) return;
  for (const { name } of opening.plans[opening.workflow]?.hooks.filter((hook) => hook.on === on) ?? []) {
    const label = /^[\w-]{1,100}$/.test(name) ? name : shortHash(name);
    const id = hookWorkflowId(opening.run.id, opening.turn, label + occasion);
    state.hooks.push({ id, name, occasion, event, conversation: copyConversation(root.conversation) });
  }
}

export async function startHooks(opening: Opening, hooks: HookStart[]): Promise<void> {
  const starts = hooks.map((hook) =>
    startChild(opening.workflow, {
      workflowId: hook.id,
      args: [null, { hook, opening }],
      parentClosePolicy: 'ABANDON',
      cancellationType: 'ABANDON',
      staticSummary: `Hook ${hook.name}`,
    }),
  );
  await Promise.allSettled(starts);
}
