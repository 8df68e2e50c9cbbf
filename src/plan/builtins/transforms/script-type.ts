import type { JsonObject } from '../../json.ts';
import { type Alias, type Located, ScriptMistake, type TypeNode } from './script-syntax.ts';

type Node<T extends TypeNode['type']> = Extract<TypeNode, { type: T }>;

/** Aliases that each name the one before twice would otherwise expand without bound. */
const maxParts = 5000;

/** Turns a script's return type into the JSON Schema of its result. An empty schema accepts anything. */
export class TypeReader {
  private readonly expanding = new Set<string>();
  private parts = 0;

  constructor(
    private readonly source: string,
    private readonly aliases: Map<string, Alias>,
  ) {}

  schemaOf(node: TypeNode): JsonObject {
    if (++this.parts > maxParts) throw new ScriptMistake(node, `the return type has more than ${maxParts} parts.`);
    switch (node.type) {
      case 'TSStringKeyword':
        return { type: 'string' };
      case 'TSNumberKeyword':
        return { type: 'number' };
      case 'TSBooleanKeyword':
        return { type: 'boolean' };
      case 'TSNullKeyword':
        return { type: 'null' };
      case 'TSAnyKeyword':
      case 'TSUnknownKeyword':
      case 'TSVoidKeyword':
      case 'TSUndefinedKeyword':
        return {};
      case 'TSLiteralType':
        return this.literal(node);
      case 'TSParenthesizedType':
        return this.schemaOf(node.typeAnnotation);
      case 'TSTypeOperator':
        return node.operator === 'readonly' ? this.schemaOf(node.typeAnnotation) : this.refuse(node);
      case 'TSUnionType':
        return union(node.types.map((type) => this.schemaOf(type)));
      case 'TSIntersectionType':
        return { allOf: node.types.map((type) => this.schemaOf(type)) };
      case 'TSArrayType':
        return { type: 'array', items: this.schemaOf(node.elementType) };
      case 'TSTupleType':
        return this.tuple(node);
      case 'TSTypeLiteral':
        return this.object(node);
      case 'TSTypeReference':
        return this.reference(node);
      default:
        return this.refuse(node);
    }
  }

  private literal(node: Node<'TSLiteralType'>): JsonObject {
    const { literal } = node;
    if (literal.type === 'StringLiteral' || literal.type === 'NumericLiteral' || literal.type === 'BooleanLiteral') {
      return { const: literal.value };
    }
    const negated = literal.type === 'UnaryExpression' && literal.argument;
    return negated && negated.type === 'NumericLiteral' ? { const: -negated.value } : this.refuse(node);
  }

  private tuple(node: Node<'TSTupleType'>): JsonObject {
    const items: JsonObject[] = [];
    let minItems = 0;
    let additionalItems: JsonObject[string] = false;
    for (const element of node.elementTypes) {
      if (additionalItems) this.refuse(node);
      const inner =
        element.type === 'TSRestType' || element.type === 'TSOptionalType' ? element.typeAnnotation : element;
      const schema = this.schemaOf(inner.type === 'TSNamedTupleMember' ? inner.elementType : inner);
      const optional = element.type === 'TSOptionalType' || (element.type === 'TSNamedTupleMember' && element.optional);
      if (element.type === 'TSRestType') {
        additionalItems = schema.items && !Array.isArray(schema.items) ? schema.items : this.refuse(node);
        continue;
      }
      items.push(schema);
      if (!optional) minItems = items.length;
    }
    return items.length
      ? { type: 'array', items, minItems, additionalItems }
      : { type: 'array', items: additionalItems };
  }

  private object(node: Node<'TSTypeLiteral'>): JsonObject {
    const properties: [string, JsonObject][] = [];
    const schema: JsonObject = { type: 'object' };
    for (const member of node.members) {
      if (member.type !== 'TSPropertySignature' && member.type !== 'TSIndexSignature') return this.refuse(member);
      const value = member.typeAnnotation ? this.schemaOf(member.typeAnnotation.typeAnnotation) : {};
      if (member.type === 'TSIndexSignature') {
        schema.additionalProperties = value;
        continue;
      }
      const { key } = member;
      const name = key.type === 'Identifier' ? key.name : 'value' in key ? String(key.value) : undefined;
      if (name === undefined || member.computed) return this.refuse(member);
      properties.push([name, value]);
      // A key that may hold undefined does not survive JSON.
      if (!member.optional && !acceptsAnything(value)) schema.required = [schema.required ?? [], name].flat();
    }
    return { ...schema, properties: Object.fromEntries(properties) };
  }

  private reference(node: Node<'TSTypeReference'>): JsonObject {
    const name = node.typeName.type === 'Identifier' ? node.typeName.name : '';
    const [first, second, ...others] = node.typeParameters?.params ?? [];
    const alias = this.aliases.get(name);
    if (alias) {
      if (first || alias.typeParameters) return this.refuse(node);
      if (this.expanding.has(name)) throw new ScriptMistake(node, `the type ${name} refers to itself.`);
      this.expanding.add(name);
      const schema = this.schemaOf(alias.typeAnnotation);
      this.expanding.delete(name);
      return schema;
    }
    if ((name === 'Array' || name === 'ReadonlyArray') && first && !second) {
      return { type: 'array', items: this.schemaOf(first) };
    }
    if (name === 'Record' && first?.type === 'TSStringKeyword' && second && !others.length) {
      return { type: 'object', additionalProperties: this.schemaOf(second) };
    }
    return this.refuse(node);
  }

  private refuse(node: Located): never {
    const text = this.source.slice(node.loc?.start.index, node.loc?.end.index).slice(0, 60);
    const allowed =
      'primitives, literals, unions, intersections, arrays, tuples, objects, Record<string, T> and aliases';
    throw new ScriptMistake(node, `a return type cannot use "${text}". It may use ${allowed}.`);
  }
}

function acceptsAnything(schema: JsonObject): boolean {
  return Object.keys(schema).length === 0;
}

/** The flatter forms give the clearer errors. */
function union(members: JsonObject[]): JsonObject {
  if (members.some(acceptsAnything)) return {};
  if (members.every((member) => 'const' in member || member.type === 'null')) {
    return { enum: [...new Set(members.map((member) => member.const ?? null))] };
  }
  const types = members.map((member) => member.type ?? null);
  const distinct = new Set(types).size === types.length && types.every((type) => typeof type === 'string');
  return distinct ? Object.assign({}, ...members, { type: types }) : { anyOf: members };
}
