import { isObject, type Json, type JsonObject } from '../../plan/json.ts';
import { schemaMistake } from '../../plan/schema.ts';
import { mapSchema, nestingKeywords } from '../../plan/subschemas.ts';

/**
 * A server's schema in a form that can be checked here. A rule that cannot be, such as a pattern that looks ahead,
 * moves to the description, where a model still reads it. The server checks its own input in any case.
 */
export function checkableSchema(given: unknown): JsonObject {
  const schema = { type: 'object', ...(isObject(given) && given) };
  if (!schemaMistake(schema)) return schema;
  const eased = mapSchema(schema, (node) => inWords(node, (keyword, rule) => isUncheckable(node, keyword, rule)));
  return schemaMistake(eased) ? inWords(schema, (keyword) => keyword !== 'type') : eased;
}

function isUncheckable({ type }: JsonObject, keyword: string, rule: Json): boolean {
  // These cannot be judged apart from the schemas that they hold or name.
  if (nestingKeywords.includes(keyword) || (keyword === '$ref' && String(rule).startsWith('#'))) return false;
  return schemaMistake({ ...(keyword === 'nullable' && { type }), [keyword]: rule }) !== undefined;
}

function inWords(node: JsonObject, moves: (keyword: string, rule: Json) => boolean): JsonObject {
  const { description, ...rules } = node;
  const moved = Object.entries(rules).filter(([keyword, rule]) => moves(keyword, rule));
  const kept = Object.entries(rules).filter(([keyword]) => !moved.some(([other]) => other === keyword));
  const words = [description, moved.length > 0 && `It must also satisfy ${JSON.stringify(Object.fromEntries(moved))}`];
  const text = words.filter((part) => typeof part === 'string').join(' ');
  return { ...Object.fromEntries(kept), ...(text && { description: text }) };
}
