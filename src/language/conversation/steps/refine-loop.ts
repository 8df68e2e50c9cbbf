import { variable } from '../../../plan/expression.ts';
import type { Loop } from '../../../plan/node.ts';
import { block, exitWhen, feed, value } from '../../build.ts';
import { compileCalls } from '../call.ts';
import { listedOperations } from '../declared.ts';
import { compileCondition, compileTyped } from '../expression.ts';
import { readLimit } from '../limits.ts';
import { inLoop, withVariables } from '../site.ts';
import { judge, taskThenFeedback, verdict } from './judge.ts';
import { type CompileStep, needEither } from './step.ts';

export const refineLoop: CompileStep = (step, site) => {
  const { node } = step;
  needEither(step, ['Until', 'Judge'], site);
  const operations = listedOperations(step, ['Tool', 'Workflow', 'Agent'], site);
  const pass = withVariables(inLoop(site), {
    Previous: { shape: operations[0]?.output, optional: true },
    Feedback: { shape: { type: 'string' }, optional: true },
  });
  const { node: call, shape } = compileCalls(step, operations, pass);
  const judged = node.get('Judge') !== undefined;
  const rounds = readLimit(node, 'Rounds', judged ? 'Rounds' : 'Passes', site);
  const loop = { kind: 'loop', rounds, mustExit: true, fixedFeed: true } satisfies Partial<Loop>;

  if (!judged) {
    const reading = { ...pass, feed: shape };
    const [until, written] = [compileCondition(node.get('Until'), reading), node.get('Score')];
    const score = written && compileTyped(written, reading, 'Score', 'number').expression;
    const body = block(call, ...(until ? [exitWhen(until, feed)] : []));
    return { node: { ...loop, body, carry: { Previous: feed }, best: { value: feed, score } }, shape };
  }
  // With no input of the author's to carry the feedback, an agent would get the same task each round.
  const converses =
    call.kind === 'call' && operations[0]?.entry.kind === 'Agent' && !node.get('Input') && !node.get('From');
  const body = block(
    { ...(converses ? { ...call, input: taskThenFeedback(feed), thread: call.operation } : call), as: '$result' },
    judge(step, pass, { candidate: shape }),
    value(variable('$result')),
    exitWhen(verdict('Done'), feed),
  );
  const carry = { Previous: feed, Feedback: verdict('Feedback') };
  return { node: { ...loop, body, carry, best: { value: feed, score: verdict('Score') } }, shape };
};
