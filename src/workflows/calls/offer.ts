import { isObject, type Json, type JsonObject } from '../../plan/json.ts';
import type { OfferedTool } from '../../plan/message.ts';
import type { Operation } from '../../plan/operation.ts';
import { remote } from '../activities.ts';
import type { Context } from '../context.ts';
import { Stop } from '../stop.ts';
import { calleeOf, openingSchema } from './callee.ts';

/** An operation with what only its target knows filled in: a callee's trigger, or a server's word on its tool. */
export async function described<O extends Operation>(context: Context, operation: O): Promise<O> {
  if (operation.kind === 'workflow') {
    const plan = await calleeOf(context, operation.workflow);
    return { ...operation, description: operation.description ?? plan.description, schema: openingSchema(plan) };
  }
  if (operation.kind !== 'tool') return operation;
  const { locator } = operation;
  if (locator.kind !== 'mcp' && locator.kind !== 'module') return operation;
  const { turn } = context;
  const key = JSON.stringify(locator);
  turn.state.described[key] ??= await turn.shared(key, async () => {
    const answer = await remote({ summary: operation.name }).describeTool(locator);
    if ('failure' in answer) throw new Stop({ kind: 'failed' }, answer.failure);
    return answer;
  });
  return { ...turn.state.described[key], ...operation };
}

/** A model's arguments are always an object, so any other input travels in this field. */
const wrapper = 'Input';

function takesObject(schema: JsonObject | undefined): boolean {
  return schema?.type === undefined || [schema.type].flat().includes('object');
}

/** What a model sees of an operation. */
export async function offerOf(context: Context, operation: Operation): Promise<OfferedTool> {
  const { name, description, schema = {}, bind = [] } = await described(context, operation);
  if (!takesObject(schema)) {
    return { name, description, schema: { type: 'object', properties: { [wrapper]: schema }, required: [wrapper] } };
  }
  const isOpen = (field: Json): boolean => !bind.some(([bound]) => bound === field);
  const fields = Object.entries(isObject(schema.properties) ? schema.properties : {});
  const visible: JsonObject = {
    ...schema,
    type: 'object',
    properties: Object.fromEntries(fields.filter(([field]) => isOpen(field))),
  };
  if (Array.isArray(schema.required)) visible.required = schema.required.filter(isOpen);
  return { name, description, schema: visible };
}

/** The operation's input, from the arguments that a model gave for its offer. */
export function inputFromModel({ schema }: Operation, given: Json): Json {
  return takesObject(schema) || !isObject(given) ? given : (given[wrapper] ?? null);
}
