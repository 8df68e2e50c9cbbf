import type { Expression } from '../plan/expression.ts';

/** Liquid's date filters read the text `now` or `today` as the present, wherever that text came from. */
const dateFilter = /\|\s*date/;

/** Whether an expression may give another value when its workflow task runs again. */
export function mayReadClock(expression: Expression): boolean {
  switch (expression.op) {
    case 'Literal':
    case 'Field':
    case 'Result':
      return false;
    case 'Liquid':
      return dateFilter.test(expression.source);
    case 'List':
      return expression.items.some(mayReadClock);
    case 'Map':
      return expression.entries.some(([, value]) => mayReadClock(value));
    case 'Text':
      return expression.parts.some(mayReadClock);
    case 'Apply':
      return mayReadClock(expression.input);
    default:
      return mayReadClock(expression.operand);
  }
}
