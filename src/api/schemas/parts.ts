export const text = { type: 'string' } as const;
export const flag = { type: 'boolean' } as const;
export const number = { type: 'number' } as const;
export const count = { type: 'integer', minimum: 0 } as const;
export const time = { type: 'string', format: 'date-time' } as const;
export const binary = { type: 'string', format: 'binary' } as const;
export const anyJson = { description: 'Any JSON value.' } as const;
export const anyObject = { type: 'object', additionalProperties: true } as const;

/** An object that has no other fields than these. */
export function exactly<const P extends Record<string, object>, const R extends readonly (keyof P & string)[] = []>(
  properties: P,
  required?: R,
): { type: 'object'; properties: P; required: R; additionalProperties: false } {
  return { type: 'object', properties, required: (required ?? []) as R, additionalProperties: false };
}

/** For a response: an object that always has the fields of `always`. */
export function record(always: Record<string, object>, sometimes: Record<string, object> = {}): object {
  return { type: 'object', properties: { ...always, ...sometimes }, required: Object.keys(always) };
}

export function listOf<const I extends object>(items: I): { type: 'array'; items: I } {
  return { type: 'array', items };
}

export function mapOf<const V extends object>(values: V): { type: 'object'; additionalProperties: V } {
  return { type: 'object', additionalProperties: values };
}

export function oneOf(...values: readonly string[]): object {
  return { ...text, enum: values };
}

export function orNull(schema: object): object {
  return { anyOf: [schema, { type: 'null' }] };
}

/** One of the schemas in `components.ts`. */
export function named(name: string): { $ref: string } {
  return { $ref: `${name}#` };
}

export const paging = {
  limit: { type: 'integer', minimum: 1, maximum: 1000, description: 'The most items on a page.' },
  cursor: { ...text, description: 'The `next` of the page before.' },
} as const;

export function pageOf(item: object): object {
  return record({ items: listOf(item), next: orNull(text) });
}

/** A route's responses: one for success, and a problem for anything else. */
export function responds(status: number, description: string, schema?: object): Record<string | number, object> {
  return {
    [status]: schema ? { description, content: { 'application/json': { schema } } } : { description, type: 'null' },
    default: { description: 'A problem.', content: { 'application/problem+json': { schema: named('Problem') } } },
  };
}
