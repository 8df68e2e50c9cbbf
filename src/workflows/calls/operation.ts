import type { Expression } from '../../plan/expression.ts';
import { asText, isObject, type Json, own } from '../../plan/json.ts';
import type { SealedTemplate } from '../../plan/node.ts';
import type { Operation } from '../../plan/operation.ts';
import { type Context, part } from '../context.ts';
import { stateOf } from '../frame.ts';
import { chargeCall } from '../ledger.ts';
import { read } from '../names.ts';
import { breathe, isTooTiredToRead } from '../pace.ts';
import { failed } from '../stop.ts';
import { ask } from './ask.ts';
import { callAgent, calleeOf, callWorkflow, checked } from './callee.ts';
import { described, inputFromModel } from './offer.ts';
import { approve, callTool } from './tool.ts';

export interface Invocation {
  /** Read once, on first entry. */
  input(): Json;
  /** A model chose the call. */
  chosen?: boolean;
  origins?: string[];
  sealed?: SealedTemplate<Expression>[];
  thread?: string;
}

/** Calls an operation of any kind, for a step or for a model. */
export async function operate(context: Context, declared: Operation, invocation: Invocation): Promise<Json> {
  const { name } = declared;
  const mock = own(context.turn.state.opening.rehearsal?.mocks ?? {}, name);
  const operation = mock !== undefined && declared.kind === 'tool' ? declared : await described(context, declared);
  while (isTooTiredToRead(context)) await breathe(context);
  const state = stateOf(context.frame, () => ({ input: inputOf(context, operation, invocation), charged: false }));
  const { input } = state;
  const inner = part(context, 0);

  if (mock !== undefined) {
    if (operation.kind === 'tool') await approve(inner, operation, input);
    await chargeCall(context);
    const call = `${context.turn.state.opening.turn}:${inner.address}:1`;
    context.turn.recorder.emit(inner, { type: 'call.completed', operation: name, input, call, attempt: 1, ms: 0 });
    return mock;
  }
  switch (operation.kind) {
    case 'tool':
      return callTool(inner, operation, input, invocation);
    case 'workflow':
      return callWorkflow(inner, await calleeOf(context, operation.workflow), input, name);
    case 'agent': {
      const task = invocation.chosen && isObject(input) ? (input.Task ?? input) : input;
      return callAgent(inner, operation, task, invocation.thread);
    }
    case 'wait': {
      if (!state.charged) await chargeCall(context);
      state.charged = true;
      const question = asText((isObject(input) ? input.Question : input) ?? operation.description ?? name);
      const { answer: schema, timeoutMs } = operation;
      return ask(inner, () => ({ kind: 'Question', question, schema, input: null, timeoutMs }));
    }
  }
}

function inputOf(context: Context, operation: Operation, { input, chosen }: Invocation): Json {
  const { name, schema, bind = [] } = operation;
  let value = chosen ? inputFromModel(operation, input()) : input();
  if (bind.length) {
    if (!isObject(value))
      throw failed('invalid_input', `The input of ${name} must be an object, since it has bound fields.`);
    // A bound field is the author's alone: a model's value for it is dropped even when the author's is null.
    const open = Object.entries(value).filter(([field]) => !bind.some(([bound]) => bound === field));
    const bound = bind.map(([field, expression]): [string, Json] => [field, read(expression, context)]);
    value = Object.fromEntries([...open, ...bound.filter(([, given]) => given !== null)]);
  }
  const isChecked = operation.kind === 'tool' || (chosen && operation.kind !== 'workflow');
  return isChecked ? checked(schema, value, 'invalid_input', `The input of ${name}`) : value;
}
