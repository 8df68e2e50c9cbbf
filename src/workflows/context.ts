import type { Conversation } from '../plan/conversation.ts';
import type { FileInfo } from '../plan/file.ts';
import type { Json } from '../plan/json.ts';
import type { Policy } from '../plan/limits.ts';
import type { Attempts, Node } from '../plan/node.ts';
import type { Plan } from '../plan/plan.ts';
import { type Allowance, allowance, openAccount } from './account.ts';
import { childFrame, type Frame, type Names } from './frame.ts';
import type { Halt } from './stop.ts';
import type { Turn } from './turn.ts';

/** Where in the turn a node runs. Rebuilt from the frames on every entry. */
export interface Context {
  turn: Turn;
  /** Runs a node. Passed down so that the files of the nodes need not import each other. */
  run(node: Node, context: Context): Promise<Json>;
  frame: Frame;
  address: string;
  /** What the addresses of the steps below start with. */
  base: string;
  feed: Json;
  plan: Plan;
  trigger: Json;
  /** The callee or hook that `plan` is running as. */
  within?: string;
  depth: number;
  names: NameScope;
  conversation: Conversation;
  /** The conversations that the nearest loop keeps for its agents. */
  threads?: Record<string, Conversation>;
  /** The budgets around the node, outermost first, and the `Rounds` ceiling of its region. */
  allowances: Allowance[];
  region: Allowance;
  halt: Halt;
  step?: StepPlace;
  /** The nearest step of the run's own workflow. */
  ownStep?: string;
  /** The Guards around the node, which must not keep a policy's result. */
  guards: { partial: boolean }[];
  /** The lists of files that the invoking steps around the node collect. */
  written: FileInfo[][];
}

export interface NameScope {
  names: Names;
  outer?: NameScope;
}

export interface StepPlace {
  name: string;
  frame: Frame;
  address: string;
  attempts?: Attempts;
  policy?: Policy;
}

/** A step's address leaves out the unnamed nodes above it, so that it survives edits elsewhere in the file. */
export function addressOfStep(base: string, name: string): string {
  const escaped = name.replace(/[^\p{L}\p{N}_# -]/gu, (character) => `%${character.codePointAt(0)?.toString(16)};`);
  return base ? `${base}/${escaped}` : escaped;
}

/** The context of a part of a node. */
export function part(context: Context, key: string | number, feed: Json = context.feed): Context {
  return { ...context, frame: childFrame(context.frame, key), address: `${context.address}.${key}`, feed };
}

/** The context of one pass of a loop, or of one item: a name scope of its own. */
export function pass(context: Context, index: number, feed: Json): Context {
  const frame = childFrame(context.frame, index);
  frame.names ??= {};
  const address = `${context.address}[${index}]`;
  return { ...context, frame, address, base: address, feed, names: { names: frame.names, outer: context.names } };
}

/** Starts a region for the `Rounds` ceiling. */
export function inRegion(context: Context): Context {
  const { frame, region } = context;
  frame.region ??= openAccount(region.declared);
  return { ...context, region: allowance({ ...region, account: frame.region }) };
}

/** Notes that a policy stood in for a whole result. */
export function markPartial(context: Context): void {
  context.turn.state.partial = true;
  for (const guard of context.guards) guard.partial = true;
}
