import { isObject, type Json, type JsonObject, own } from '../../../src/plan/json.ts';

/** What a schema asks for, as far as a form can show it. The server checks the value against the schema itself. */
export type Field = { description?: string; title?: string; required: boolean; initial?: Json } & (
  | { kind: 'text' | 'date' | 'number' | 'integer' | 'json' | 'any' }
  | { kind: 'choice'; choices: Json[] }
  | { kind: 'file'; multiple: boolean }
  | { kind: 'group'; members: [string, Field][] }
  | { kind: 'list'; item: Field }
);

/** A schema may refer to itself, so below this a value is written as JSON. */
const deepest = 5;

export function fieldOf(root: JsonObject): Field {
  const read = (written: Json | undefined, required: boolean, depth: number): Field => {
    const schema = resolved(written, root);
    const { properties, items, description, title } = schema;
    const common = {
      required,
      initial: schema.default,
      ...(typeof description === 'string' && { description }),
      ...(typeof title === 'string' && { title }),
    };
    const types = [schema.type ?? (properties ? 'object' : [])].flat().filter((type) => type !== 'null');
    const type = types.length === 1 ? types[0] : undefined;
    const choices = schema.const === undefined ? schema.enum : [schema.const];
    if (Array.isArray(choices)) return { ...common, kind: 'choice', choices };
    if (schema.format === 'file') return { ...common, kind: 'file', multiple: false };
    if (type === 'boolean') return { ...common, kind: 'choice', choices: [true, false] };
    if (type === 'string') return { ...common, kind: schema.format === 'date' ? 'date' : 'text' };
    if (type === 'number' || type === 'integer') return { ...common, kind: type };
    if (type === 'array' && isObject(items) && depth < deepest) {
      const item = read(items, true, depth + 1);
      const isFiles = item.kind === 'file' && !item.multiple;
      return isFiles ? { ...common, kind: 'file', multiple: true } : { ...common, kind: 'list', item };
    }
    if (type === 'object' && isObject(properties) && depth < deepest) {
      const needed = [schema.required].flat();
      const members = Object.entries(properties).map(([name, member]): [string, Field] => [
        name,
        read(member, needed.includes(name), depth + 1),
      ]);
      return { ...common, kind: 'group', members };
    }
    return { ...common, kind: type ? 'json' : 'any' };
  };
  return read(root, true, 0);
}

/** Follows a reference within the schema, and sees through "this or null". */
function resolved(written: Json | undefined, root: JsonObject): JsonObject {
  if (!isObject(written)) return {};
  const forms = [written.anyOf ?? written.oneOf ?? []].flat().filter((form) => isObject(form) && form.type !== 'null');
  const [only] = forms;
  const schema = forms.length === 1 && isObject(only) ? { ...only, ...written } : written;
  if (typeof schema.$ref !== 'string') return schema;
  const target = schema.$ref
    .split('/')
    .slice(1)
    .reduce<Json | undefined>((at, key) => (isObject(at) ? own(at, key) : undefined), root);
  return { ...(isObject(target) && target), ...schema };
}
