import { combine, merge, remove, set, split } from './apply-reshapes.ts';
import type { Builtin } from './builtins/definition.ts';
import {
  combineBuiltin,
  mergeBuiltin,
  removeBuiltin,
  setBuiltin,
  splitBuiltin,
} from './builtins/reshape/definitions.ts';
import { FailureError } from './failure.ts';
import { asText, type Json, own } from './json.ts';
import { editedData, needsReview, selectForReview } from './review.ts';
import { reviewRequest } from './review-settings.ts';
import { conform, describeProblems } from './schema.ts';

type PureFunction = (input: Json) => Json;

const functions: Record<string, PureFunction> = {
  'transform.set': checked(setBuiltin, set),
  'transform.remove': checked(removeBuiltin, remove),
  'transform.combine': checked(combineBuiltin, combine),
  'transform.split': checked(splitBuiltin, split),
  'transform.merge': checked(mergeBuiltin, merge),
  'review.select': checked({ name: 'control.human_review', input: reviewRequest }, selectForReview),
  'review.needed': needsReview,
  'review.edit': (input) => editedData(...(input as [Json, Json])),
  /** What a switch compares. */
  'switch.text': (value) => asText(value ?? ''),
  /** Ends a step that holds others when its time is up. */
  'step.timeout': (ms) => {
    throw new FailureError('timeout', `The step took longer than its timeout of ${ms} ms.`);
  },
};

/** Runs the pure function that an `Apply` expression names. It never changes its input. */
export function apply(name: string, input: Json): Json {
  const run = own(functions, name);
  if (!run) throw new FailureError('unknown_function', `This version of Stepwell has no function named ${name}.`);
  return run(input);
}

function checked(definition: Pick<Builtin, 'name' | 'input'>, run: (input: never) => Json): PureFunction {
  return (input) => {
    const { value, problems } = conform(definition.input, input);
    if (problems.length) throw new FailureError('invalid_input', `${definition.name}: ${describeProblems(problems)}.`);
    return run(value as never);
  };
}
