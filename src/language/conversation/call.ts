import type { Expression } from '../../plan/expression.ts';
import type { JsonObject } from '../../plan/json.ts';
import type { Call } from '../../plan/node.ts';
import { closest } from '../../plan/suggest.ts';
import { atOnce, block, feed } from '../build.ts';
import { asShape, eitherShape, mapShape, type Shape } from '../shape.ts';
import type { YamlNode } from '../yaml-node.ts';
import { type Declared, isInvoke, unboundInput, useOperation } from './declared.ts';
import type { Entry } from './entry.ts';
import { compileExpression, compileMapping, compileTask } from './expression.ts';
import { isReadablePath } from './field.ts';
import { checkFit, checkShapeFit } from './fit.ts';
import { compileInvoke } from './invoke.ts';
import { originsOf } from './origins.ts';
import type { Compiled, Site } from './site.ts';

/** A step's `Input`, `From` or `Task`, else the feed. */
export function compileInput({ node }: Entry, site: Site): Expression {
  const [input, from, task] = [node.get('Input'), node.get('From'), node.get('Task')];
  if (task) return compileTask(task, site);
  if (from) return compileExpression(from, site).expression;
  if (!input?.map) return feed;
  const [only, another] = input.entries;
  if (only?.[0] === 'Field' && !another && isReadablePath(only[1].text ?? '', site)) {
    const message = 'The keys of Input are field names, so this sends a field named Field.';
    site.diagnostics.warning(
      only[1].key,
      'plain_text',
      message,
      'To pass one whole value, write From in place of Input.',
    );
  }
  return compileMapping(input, site).expression;
}

/** Calls the operations at once. One gives its plain result, and several a map by name. */
export function compileCalls(step: Entry, operations: Declared[], site: Site, tolerant = false): Compiled {
  const input = compileInput(step, site);
  const calls = operations.map((declared): [string, Compiled] => [
    declared.name,
    compileCall(step, declared, input, site),
  ]);
  if (step.node.get('Operations')?.items.length !== calls.length) return { node: block(), shape: undefined };
  const [only, another] = calls;
  if (only && !another) return only[1];
  const orNull = (shape: Shape): Shape => (tolerant ? eitherShape([shape, { type: 'null' }]) : shape);
  const graph = atOnce(
    calls.map(([name, { node }]) => [name, node]),
    site.file.ceilings.Concurrency,
  );
  return {
    node: { ...graph, tolerant: tolerant || undefined },
    shape: mapShape(calls.map(([name, { shape }]) => [name, orNull(shape)])),
  };
}

function compileCall(step: Entry, declared: Declared, input: Expression, site: Site): Compiled {
  const settings = useOperation(declared, input, site);
  checkInput(step, declared, site);
  if (isInvoke(declared)) return compileInvoke(step, declared, input, site);
  const { operation, builtin, name } = declared;
  const origins = operation.kind === 'tool' ? [...new Set([...site.origins, ...originsOf(input)])] : [];
  const node: Call = { kind: 'call', operation: name, input, ...(origins.length > 0 && { origins }) };
  const known = Object.keys(settings).length > 0;
  if (known) reportProblems(step, declared, settings, site);
  const decided = known && !declared.entry.node.get('Returns') ? builtin?.outputFor?.(settings) : undefined;
  return { node, shape: decided ?? declared.output };
}

function reportProblems(step: Entry, { builtin, entry }: Declared, settings: JsonObject, { diagnostics }: Site): void {
  for (const { path, message } of builtin?.problems?.(settings) ?? []) {
    const bind = entry.node.get('Bind');
    const holder = bind?.get(String(path[0])) ? bind : (step.node.get('Input') ?? step.node.at(['From']));
    diagnostics.error(holder.at(path), 'invalid_value', message);
  }
}

function checkInput(step: Entry, declared: Declared, site: Site): void {
  const { diagnostics } = site;
  const schema = unboundInput(declared);
  const label = `The input of ${declared.name}`;
  const input = step.node.get('Input');
  const written = input ?? step.node.get('From');
  if (written) checkFit(written, schema, { diagnostics, label });
  else
    checkShapeFit(step.head.key, [site.feed, schema], {
      diagnostics,
      label,
      fix: 'With no Input, the step passes on the feed. Add an Input.',
    });
  for (const [key, member] of input?.entries ?? []) {
    if (declared.entry.node.get('Bind')?.get(key)) {
      diagnostics.error(
        member.key,
        'conflicting_keys',
        `${key} is already set by the Bind of ${declared.name}.`,
        'Remove it here.',
      );
    } else if (input && schema?.additionalProperties !== false) warnOfSlip([key, member], input, schema, site);
  }
}

/** An open schema takes any field, so a misspelt optional one would be sent and ignored. */
function warnOfSlip([key, member]: [string, YamlNode], input: YamlNode, schema: Shape, { diagnostics }: Site): void {
  const fields = Object.keys(asShape(schema?.properties) ?? {});
  const meant = fields.includes(key)
    ? undefined
    : closest(
        key,
        fields.filter((field) => !input.get(field)),
      );
  if (meant)
    diagnostics.warning(member.key, 'unknown_key', `The operation declares no field ${key}.`, `Did you mean ${meant}?`);
}
