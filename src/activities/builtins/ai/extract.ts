import type { extract as definition } from '../../../plan/builtins/ai/extract.ts';
import { isObject, type Json, type JsonObject } from '../../../plan/json.ts';
import type { Grounding, Leaf } from '../../documents/grounding/ground.ts';
import { onThread } from '../../documents/on-thread.ts';
import { Asking, type InputOf, type ToolContext } from '../../tool-context.ts';
import { absenceRule, completeAnswer, withNulls } from './answer.ts';
import { type ModelChoice, modelChoice } from './model-choice.ts';
import { fence, inputText, instructions, listOf, record, repliesOf } from './prompt.ts';

type Input = InputOf<typeof definition>;
type Quotes = { quotes: { field: string; text: string }[] };

export async function extract(input: Input, context: ToolContext): Promise<Json | Asking> {
  const text = inputText(input, context);
  const schema = input.schema as JsonObject;
  const quoter = quotingModel(input, context);
  if (!context.resumed) {
    const task = [
      "Fill the schema's fields from the document. Copy text as it is written, unless a field asks for another form.",
      absenceRule,
    ];
    const ask = {
      instructions: instructions(task, input.prompt),
      prompt: fence('document', text),
      schema: withNulls(schema),
    };
    return new Asking([{ ...modelChoice(input, context.config), ...ask }], null);
  }
  // The state is null for the answer itself, and holds that answer while its sources are being quoted.
  const earlier = context.resumed.state as JsonObject | null;
  const answer = earlier ?? completeAnswer(schema, repliesOf<JsonObject>(context)[0] ?? {});
  if (input.grounded === false) return answer;

  const quotes = earlier ? repliesOf<Quotes>(context).flatMap((reply) => reply.quotes) : [];
  const quoted = new Map(quotes.map((quote) => [quote.field, quote.text]));
  const leaves = leavesOf(answer, []).map((leaf) => ({ ...leaf, quote: quoted.get(leaf.path) }));
  const groundings = await onThread<Grounding[]>(context, 'grounding/ground', 'ground', text, leaves);
  const unfound = leaves.filter((_, index) => groundings[index]?.confidence === 'low');
  if (quoter && !earlier && unfound.length)
    return new Asking([{ ...quoter, ...quoteRequest(input, text, unfound) }], answer);

  const reviewed = input.reviewOn === 'low_only' ? ['low'] : ['low', 'medium'];
  const entries = groundings.map(({ path, ...found }) => [
    path,
    { ...found, needsReview: reviewed.includes(found.confidence) },
  ]);
  return { ...answer, _grounding: Object.fromEntries(entries) };
}

function quotingModel(input: Input, { config }: ToolContext): ModelChoice | undefined {
  const { grounded, groundingModel, groundingExamples, groundingReasoningEffort: reasoningEffort } = input;
  if (!(grounded ?? groundingModel ?? groundingExamples ?? reasoningEffort)) return undefined;
  return modelChoice({ ...(groundingModel ? { model: groundingModel } : input), reasoningEffort }, config);
}

function quoteRequest(
  { groundingExamples }: Input,
  text: string,
  unfound: Leaf[],
): { instructions: string; prompt: string; schema: JsonObject } {
  const task = [
    'The listed values were extracted from the document, but do not appear in it word for word.',
    'For each, copy the shortest passage that states it, letter for letter. Leave out a value that the document does not support.',
  ];
  const values = JSON.stringify(unfound.map(({ path, value }) => ({ field: path, value })));
  return {
    instructions: instructions(task, groundingExamples && `Examples:\n${JSON.stringify(groundingExamples)}`),
    prompt: `${fence('document', text)}\n\n${fence('data', values)}`,
    schema: record({ quotes: listOf({ field: { type: 'string' }, text: { type: 'string' } }) }),
  };
}

function leavesOf(value: Json, path: string[]): Leaf[] {
  if (value === null) return [];
  if (!isObject(value) && !Array.isArray(value)) return [{ path: path.join('.'), value }];
  return Object.entries(value).flatMap(([key, item]) => leavesOf(item, [...path, key]));
}
