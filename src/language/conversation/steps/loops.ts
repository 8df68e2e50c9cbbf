import { feed } from '../../build.ts';
import { eitherShape, type Shape } from '../../shape.ts';
import { compileCondition, compileExpression } from '../expression.ts';
import { readDuration, readLimit } from '../limits.ts';
import { inLoop, inner } from '../site.ts';
import { type CompileStep, compileBody } from './step.ts';

/** Repeat and While. */
export const loop: CompileStep = (step, site) => {
  const { node, kind } = step;
  const exits: Shape[] = [];
  const pass = inLoop({ ...site, feed: eitherShape([site.feed, undefined]), feedName: undefined, exits });
  const body = compileBody(step, inner(pass));
  const mustExit = kind === 'Repeat' && exits.length > 0;
  const ends = [...exits, ...(mustExit ? [] : [body.shape]), ...(kind === 'While' ? [site.feed] : [])];
  return {
    node: {
      kind: 'loop',
      rounds: readLimit(node, 'Rounds', 'Passes', site),
      while: compileCondition(node.get('Condition'), { ...pass, feed: eitherShape([site.feed, body.shape]) }),
      mustExit: mustExit || undefined,
      delayMs: readDuration(node.get('Delay')),
      body: body.node,
    },
    shape: eitherShape(step.policy === 'BestEffort' ? [...ends, body.shape] : ends),
  };
};

export const exit: CompileStep = ({ node, head }, site) => {
  const written = node.get('Value');
  const { expression, shape } = written ? compileExpression(written, site) : { expression: feed, shape: site.feed };
  if (site.exits) site.exits.push(shape);
  else {
    const fix = 'To end the workflow early, put the remaining steps in a Branch.';
    site.diagnostics.error(
      head.key,
      'exit_outside_loop',
      'Exit can stand only inside a Repeat, a While or a ForEach.',
      fix,
    );
  }
  // Whatever follows runs only if the Exit was skipped, and so gets the same feed.
  return { node: { kind: 'exit', value: expression }, shape: site.feed };
};
