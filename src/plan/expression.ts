import type { Json } from './json.ts';

/** A step into a value: a key, an index, or every item of a list. */
export type Segment = string | number | { every: true };

export type Operator =
  | 'Equals'
  | 'NotEquals'
  | 'GreaterThan'
  | 'GreaterOrEqual'
  | 'LessThan'
  | 'LessOrEqual'
  | 'Contains'
  | 'Matches'
  | 'And'
  | 'Or'
  | 'Coalesce'
  | 'Add'
  | 'Multiply'
  | 'Min'
  | 'Max'
  | 'Concat'
  | 'Merge'
  | 'Subtract'
  | 'Divide'
  | 'Join'
  | 'Not'
  | 'Exists'
  | 'IsEmpty'
  | 'Length'
  | 'If';

export type Expression =
  | { op: 'Literal'; value: Json }
  | { op: 'List'; items: Expression[] }
  /** A key in `sparse` is left out when its value is null. */
  | { op: 'Map'; entries: [string, Expression][]; sparse?: string[] }
  /** A step's output (null until it has one), or a variable. `optional` reads a path that leads nowhere as null. */
  | { op: 'Field'; from: 'step' | 'variable'; name: string; path: Segment[]; optional?: boolean }
  /** A step's `{ output, status }`; null until it has ended. */
  | { op: 'Result'; step: string }
  | { op: 'Text'; parts: Expression[] }
  /** `operand` is a `List` for the operators that take several values, unless the list itself is computed. */
  | { op: Operator; operand: Expression }
  /** A Liquid template over the map that `scope` gives. */
  | { op: 'Liquid'; source: string; scope: Expression; condition?: boolean }
  /** A named pure function of one value, such as a pipeline's `transform.set`. */
  | { op: 'Apply'; name: string; input: Expression };

export interface StepResult {
  output: Json;
  status: 'completed' | 'skipped';
}

/**
 * What an expression can read. Besides the variables that nodes bind, the interpreter provides:
 * - `Feed`, `Trigger` and `Run` everywhere, and `Error` in a `Return` policy;
 * - `$variables`: the deployment's plain `Variables`;
 * - `$conversation`: `{ Calls, Text, Answered }`: how many of the model's calls have not run, the model's last text of
 *   this turn or null, and whether the conversation ends on that text.
 */
export interface Environment {
  variable(name: string): Json | undefined;
  step(name: string): StepResult | undefined;
  /** The most nodes that one evaluation may visit. */
  maxNodes: number;
  /** Records a `warning` event. */
  warn(message: string): void;
}

export function literal(value: Json): Expression {
  return { op: 'Literal', value };
}

export function variable(name: string, ...path: Segment[]): Expression {
  return { op: 'Field', from: 'variable', name, path };
}
