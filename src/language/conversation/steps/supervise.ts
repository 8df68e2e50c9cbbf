import { variable } from '../../../plan/expression.ts';
import type { Node } from '../../../plan/node.ts';
import { atOnce, block, exitWhen, feed, map, round, value } from '../../build.ts';
import { mapShape } from '../../shape.ts';
import { compileInput } from '../call.ts';
import { listedOperations } from '../declared.ts';
import { readLimit } from '../limits.ts';
import { inLoop } from '../site.ts';
import { judge, taskThenFeedback, verdict, verdictSchema } from './judge.ts';
import type { CompileStep } from './step.ts';

export const supervise: CompileStep = (step, site) => {
  const pass = inLoop(site);
  const agents = listedOperations(step, ['Agent'], site);
  const task = variable('$task');
  const calls = agents.map(({ name }): [string, Node] => [
    name,
    { kind: 'call', operation: name, input: taskThenFeedback(task), thread: name },
  ]);
  const complete = agents.length === step.node.get('Operations')?.items.length;
  const answers = complete ? mapShape(agents.map(({ name, output }) => [name, output])) : undefined;
  const body = block(
    { ...value(compileInput(step, pass)), as: '$task' },
    { ...atOnce(calls, site.file.ceilings.Concurrency), as: '$answers' },
    judge(step, pass, { candidate: answers, task }),
    value(map({ Answers: variable('$answers'), Verdict: verdict(), Rounds: round })),
    exitWhen(verdict('Done'), feed),
  );
  return {
    node: {
      kind: 'loop',
      rounds: readLimit(step.node, 'Rounds', 'Rounds', site),
      mustExit: true,
      fixedFeed: true,
      body,
      carry: { Feedback: verdict('Feedback') },
      best: { value: feed, score: verdict('Score') },
    },
    shape: mapShape([
      ['Answers', answers],
      ['Verdict', verdictSchema],
      ['Rounds', { type: 'integer' }],
    ]),
  };
};
