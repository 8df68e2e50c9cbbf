import { listFields } from '../../plan/field-path.ts';
import { type JsonObject, own } from '../../plan/json.ts';
import { checkSchema } from '../check-schema.ts';
import type { Diagnostics, Place } from '../diagnostics.ts';
import { asShape, describeTypes, isClosed, mayBe, requiredOf, type Shape, typesOf } from '../shape.ts';
import type { YamlNode } from '../yaml-node.ts';
import { computedBy } from './expression.ts';

interface Fitting {
  diagnostics: Diagnostics;
  /** What messages call the value, such as `The input of Fetch`. */
  label: string;
  fix?: string;
}

/** Checks a compiled value against the schema of its target: plain data exactly, computed parts by their shapes. */
export function checkFit(node: YamlNode, schema: Shape, { diagnostics, label }: Fitting): void {
  if (!schema) return;
  const skip = (part: YamlNode, wanted: JsonObject): boolean => {
    const typed = computedBy(part);
    if (typed) checkShapeFit(part, [typed.shape, wanted], { diagnostics, label: part === node ? label : 'This value' });
    return typed !== undefined || wanted.format === 'duration' || wanted.format === 'file';
  };
  checkSchema(node, schema, { diagnostics, label, skip });
}

/** Reports only what no value of the shape could get right. */
export function checkShapeFit(place: Place, [shape, schema]: [Shape, Shape], fitting: Fitting): void {
  if (!shape || !schema || schema.format === 'file') return;
  const { diagnostics, label, fix } = fitting;
  const wanted = typesOf(schema);
  if (wanted && !mayBe(shape, wanted)) {
    const message = `${label} must be ${describeTypes(wanted)}, but it is ${describeTypes(typesOf(shape) ?? [])}.`;
    diagnostics.error(place, 'wrong_type', message, fix);
    return;
  }
  const given = asShape(shape.properties) ?? {};
  const properties = asShape(schema.properties) ?? {};
  for (const key of isClosed(shape) ? requiredOf(schema) : []) {
    if (Object.hasOwn(given, key) || asShape(own(properties, key))?.default !== undefined) continue;
    diagnostics.error(
      place,
      'missing_key',
      `${label} needs ${key}, but has only ${listFields(Object.keys(given))}.`,
      fix,
    );
  }
  for (const key of requiredOf(shape)) {
    const pair: [Shape, Shape] = [asShape(own(given, key)), asShape(own(properties, key))];
    if (!pair[1] && schema.additionalProperties === false && isClosed(schema) && !Object.hasOwn(properties, key)) {
      diagnostics.error(place, 'unknown_key', `${label} cannot have the field ${key}.`, fix);
    } else checkShapeFit(place, pair, { ...fitting, label: `${label}'s field ${key}` });
  }
}
