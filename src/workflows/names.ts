import { metered } from '../plan/effort.ts';
import { evaluate, isTrue } from '../plan/evaluate.ts';
import type { Environment, Expression } from '../plan/expression.ts';
import type { Failure } from '../plan/failure.ts';
import { asText, type Json, type JsonObject, own } from '../plan/json.ts';
import { mayReadClock } from './clock.ts';
import type { Context, NameScope } from './context.ts';
import type { Names } from './frame.ts';

function find<K extends keyof Names>(scope: NameScope | undefined, key: K): Names[K] | undefined {
  for (let at = scope; at; at = at.outer) if (at.names[key] !== undefined) return at.names[key];
  return undefined;
}

function provided(context: Context, name: string): Json | undefined {
  const { opening } = context.turn.state;
  switch (name) {
    case 'Feed':
      return context.feed;
    case 'Trigger':
      return context.trigger;
    case 'Run':
      return { Id: opening.run.id, Turn: opening.turn, Opening: opening.first, Previous: opening.previous };
    case '$variables':
      return opening.settings.variables;
    case '$conversation': {
      const { open, text, answered } = context.conversation;
      return { Calls: open.filter((call) => !call.ran).length, Text: text, Answered: answered };
    }
    default:
      return undefined;
  }
}

function environment(context: Context, extra: JsonObject): Environment {
  return {
    variable(name): Json | undefined {
      const given = own(extra, name);
      if (given !== undefined) return given;
      const bound = find(context.names, `variable ${name}`);
      return bound === undefined ? provided(context, name) : bound;
    },
    step: (name) => find(context.names, `step ${name}`),
    maxNodes: context.turn.ceilings.ExpressionSize,
    warn: (message) => context.turn.recorder.emit(context, { type: 'warning', message }),
  };
}

/** The effort that counts as one node of a stretch. */
const effortPerNode = 250;

/** Heavy expressions shorten the stretch, so that many of them cannot outlast one workflow task. */
function paced<T>({ turn }: Context, expression: Expression, work: () => T): T {
  if (mayReadClock(expression)) turn.dispatcher.noteClockRead();
  return metered(work, {
    onEnd(effort): void {
      turn.stretch += Math.floor(effort / effortPerNode);
    },
  });
}

/** Evaluates an expression where `context` stands. `extra` adds variables, or replaces some such as `Feed`. */
export function read(expression: Expression, context: Context, extra: JsonObject = {}): Json {
  return paced(context, expression, () => evaluate(expression, environment(context, extra)));
}

export function readText(expression: Expression, context: Context): string {
  return asText(read(expression, context));
}

export function holds(expression: Expression, context: Context, extra: JsonObject = {}): boolean {
  return paced(context, expression, () => isTrue(expression, environment(context, extra)));
}

/** The value of a `Return` policy. */
export function readReturn(expression: Expression, context: Context, failure: Failure): Json {
  const { code, status = null, message, step = null } = failure;
  return read(expression, context, { Error: { Code: code, Status: status, Message: message, Step: step } });
}

export function bind(context: Context, name: string, value: Json): void {
  context.names.names[`variable ${name}`] = value;
}
