import type { Operator } from '../../plan/expression.ts';

export interface OperatorSchema {
  description: string;
  /** `one` value, a `list` of any length, or a list of exactly so many. */
  operands: 'one' | 'list' | 2 | 3;
  /** The JSON types that each operand may have; the last entry covers the rest. Absent: any. */
  takes?: (string[] | undefined)[];
  /** Absent if it depends on the operands. */
  gives?: 'boolean' | 'number' | 'string' | 'object';
  /** A path directly under it that leads nowhere reads as null. */
  lenient?: boolean;
}

const compares = (description: string): OperatorSchema => ({
  description,
  operands: 2,
  takes: [['number', 'string']],
  gives: 'boolean',
});
const computes = (description: string, operands: 'list' | 2 = 'list'): OperatorSchema => ({
  description,
  operands,
  takes: [['number']],
  gives: 'number',
});
const decides = (description: string, operands: 'list' | 'one' = 'list'): OperatorSchema => ({
  description,
  operands,
  takes: [['boolean']],
  gives: 'boolean',
});

export const operatorSchemas: Record<Operator, OperatorSchema> = {
  Equals: {
    description: 'Whether two values are the same, deeply and with no conversion.',
    operands: 2,
    gives: 'boolean',
  },
  NotEquals: { description: 'Whether two values differ.', operands: 2, gives: 'boolean' },
  GreaterThan: compares('a > b, for two numbers or two texts.'),
  GreaterOrEqual: compares('a ≥ b.'),
  LessThan: compares('a < b.'),
  LessOrEqual: compares('a ≤ b.'),
  Contains: {
    description: 'Whether the list a has the item b, or the text a has the text b.',
    operands: 2,
    takes: [['array', 'string'], undefined],
    gives: 'boolean',
  },
  Matches: {
    description: 'Whether the pattern b is found in the text a. RE2 syntax, in linear time.',
    operands: 2,
    takes: [['string']],
    gives: 'boolean',
  },
  And: decides('Whether all are true. Stops at the first false.'),
  Or: decides('Whether any is true. Stops at the first true.'),
  Not: decides('The opposite of a condition.', 'one'),
  If: {
    description: 'b if a is true, else c. Only the chosen one is evaluated.',
    operands: 3,
    takes: [['boolean'], undefined],
  },
  Coalesce: { description: 'The first value that is not null.', operands: 'list', lenient: true },
  Exists: {
    description: 'Whether the value is there and is not null.',
    operands: 'one',
    gives: 'boolean',
    lenient: true,
  },
  IsEmpty: {
    description: 'Whether the value is missing, null, or an empty text, list or map.',
    operands: 'one',
    gives: 'boolean',
    lenient: true,
  },
  Length: {
    description: 'The characters of a text, the items of a list or the keys of a map.',
    operands: 'one',
    takes: [['string', 'array', 'object']],
    gives: 'number',
  },
  Add: computes('The sum.'),
  Subtract: computes('a − b.', 2),
  Multiply: computes('The product.'),
  Divide: computes('a ÷ b.', 2),
  Min: computes('The least number.'),
  Max: computes('The greatest number.'),
  Concat: {
    description: 'Lists joined into one list, or texts into one text.',
    operands: 'list',
    takes: [['array', 'string', 'number', 'boolean']],
  },
  Join: {
    description: 'The items of the list a as one text, with b between them.',
    operands: 2,
    takes: [['array'], ['string']],
    gives: 'string',
  },
  Merge: {
    description: 'Maps joined into one, later keys winning.',
    operands: 'list',
    takes: [['object']],
    gives: 'object',
  },
};

/** The operators whose operand is not itself an expression. */
export const formSchemas = {
  Field: { title: 'path', type: 'string', description: 'The value at a path, such as `Search.Hits[0].url`.' },
  Text: { title: 'template', description: 'Text in which `{{ path }}` inserts a value.' },
  Literal: { title: 'any value', description: 'The value as written, with nothing evaluated.' },
  Object: { title: 'map', type: 'object', description: 'A map whose keys are never read as operators.' },
};

export const operatorNames = [...Object.keys(formSchemas), ...Object.keys(operatorSchemas)];

export function isOperator(name: string): name is Operator {
  return Object.hasOwn(operatorSchemas, name);
}
