import { type Expression, literal, variable } from '../../plan/expression.ts';
import type { Node } from '../../plan/node.ts';
import type { Plan } from '../../plan/plan.ts';
import { childrenOf } from '../../plan/walk.ts';
import { block, choose, feed, map, operate, text, value } from '../build.ts';
import { mayBe, type Shape, typesOf } from '../shape.ts';
import { compileExpression, compileText } from './expression.ts';
import { unknown } from './field.ts';
import { checkFit } from './fit.ts';
import { systemPrompt } from './models.ts';
import type { Site } from './site.ts';
import { readSchema, shapeOfSchema } from './user-schema.ts';

export interface Output extends Pick<Plan, 'outputSchema' | 'salvage'> {
  node: Node;
  /** Whether `node` may ask the model. */
  asks: boolean;
}

const lastText = variable('$conversation', 'Text');

/** What follows `steps`. `site` is the end of the workflow. */
export function compileOutput(steps: Node, site: Site): Output {
  const { file, diagnostics } = site;
  const output = file.root.get('Output');
  if (output?.map) {
    const written = output.get('Value');
    const { expression } = written ? compileExpression(written, site) : unknown;
    const outputSchema = readSchema(output.get('Schema'), diagnostics);
    if (written) checkFit(written, shapeOfSchema(outputSchema), { diagnostics, label: 'The output' });
    compileText(file.root.get('Instructions'), { ...site, feed: undefined });
    return { node: value(expression), outputSchema, asks: false };
  }
  const closing = block(
    { kind: 'model', models: file.models, instructions: systemPrompt(site) },
    value(map({ Content: variable('Feed', 'Content') })),
  );
  const left = operate('Coalesce', lastText, feed);
  return {
    node: choose(variable('$conversation', 'Answered'), value(map({ Content: lastText })), closing),
    salvage: operate('If', { op: 'Exists', operand: left }, map({ Content: text(left) }), literal(null)),
    asks: endsOnText(steps) !== true,
  };
}

/** With `Output: Content`, a `Return` that gives text stands for the reply. */
export function asContent(returned: Expression, shape: Shape): Expression {
  const wrapped = map({ Content: returned });
  if (!mayBe(shape, ['string'])) return returned;
  if (returned.op !== 'Field' && typesOf(shape)?.length === 1) return wrapped;
  return operate('If', operate('Equals', returned, text(returned)), wrapped, returned);
}

/** True if the conversation surely ends on the model's text after `node`; undefined if `node` adds nothing to it. */
function endsOnText(node: Node): boolean | undefined {
  if (node.kind === 'each' || (node.kind === 'model' && node.aside)) return undefined;
  const sure = !node.step?.when && (node.step?.policy?.kind ?? 'Wait') === 'Wait';
  if (node.kind === 'model') return sure && !node.schema && !node.offer;
  if (node.kind === 'say') return false;
  const endings = childrenOf(node).map(endsOnText);
  const last = endings.findLast((ending) => ending !== undefined);
  if (last === undefined) return undefined;
  if (node.kind === 'choose') return sure && node.otherwise !== undefined && endings.every(Boolean);
  return sure && last && (node.kind === 'block' || node.kind === 'cache');
}
