import type { classify as definition } from '../../../plan/builtins/ai/classify.ts';
import type { Json } from '../../../plan/json.ts';
import { Asking, type InputOf, type ToolContext } from '../../tool-context.ts';
import { modelChoice } from './model-choice.ts';
import { confidenceSchema, fence, inputText, instructions, listLabels, record, repliesOf } from './prompt.ts';

export async function classify(input: InputOf<typeof definition>, context: ToolContext): Promise<Json | Asking> {
  const [answer] = repliesOf<Json>(context);
  if (answer) return answer;
  const task = ['Choose the one label that fits the document best.', 'The labels:', listLabels(input.labels)];
  const ask = {
    ...modelChoice(input, context.config),
    instructions: instructions(task, input.prompt),
    prompt: fence('document', inputText(input, context)),
    schema: record({
      reason: { type: 'string', description: 'The evidence, in one sentence.' },
      label: { type: 'string', enum: input.labels.map(({ name }) => name) },
      confidence: confidenceSchema,
    }),
  };
  return new Asking([ask], null);
}
