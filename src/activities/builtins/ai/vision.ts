import type { vision as definition } from '../../../plan/builtins/ai/vision.ts';
import { FailureError } from '../../../plan/failure.ts';
import type { Json, JsonObject } from '../../../plan/json.ts';
import { type Source, sourceOf } from '../../documents/source.ts';
import { Asking, type InputOf, type ToolContext } from '../../tool-context.ts';
import { absenceRule, completeAnswer, withNulls } from './answer.ts';
import { modelChoice } from './model-choice.ts';
import { attachPages, countPages, inBatches } from './page-images.ts';
import { fence, instructions, repliesOf } from './prompt.ts';

type Input = InputOf<typeof definition>;
type Shown = { source: string; pages: number[] };

export async function vision(input: Input, context: ToolContext): Promise<Json | Asking> {
  const schema = input.schema as JsonObject;
  const common = { ...modelChoice(input, context.config), schema: withNulls(schema) };
  if (!context.resumed) {
    const source = sourceOf(await context.files.read(input.document as Json));
    const pages = await chosenPages(input, source, context);
    const images = inBatches(await attachPages(source, pages, input, context), input.maxPages);
    const asks = inBatches(pages, input.maxPages).map((batch, index) => ({
      ...common,
      instructions: instructions(
        ["Fill the schema's fields from what the attached pages show.", absenceRule],
        input.prompt,
      ),
      prompt: `The images are the pages with these indexes, counted from 0: ${batch.join(', ')}.`,
      attachments: images[index],
    }));
    return new Asking(asks, { source: source.filename, pages } satisfies Shown);
  }
  const shown = context.resumed.state as Shown;
  const answers = repliesOf<JsonObject>(context);
  if (answers.length === 1) return { ...completeAnswer(schema, answers[0] ?? {}), _vision: shown };

  // Only a field's description tells whether it holds for any page or for all, so a model does the merging.
  const task = [
    'Each answer below covers some pages of one document. Merge them into one answer for all of those pages.',
    "Follow each field's description: a claim about any page needs one answer to make it, a claim about every page needs all.",
    'Join lists in page order and drop no item. Give null only if no answer has a value.',
  ];
  const parts = inBatches(shown.pages, input.maxPages).map((pages, index) =>
    fence('data', JSON.stringify({ pages, answer: answers[index] })),
  );
  return new Asking([{ ...common, instructions: instructions(task, input.prompt), prompt: parts.join('\n\n') }], shown);
}

async function chosenPages(input: Input, source: Source, context: ToolContext): Promise<number[]> {
  if (source.kind !== 'pdf' && source.kind !== 'image') {
    throw new FailureError(
      'unsupported_file',
      `${source.filename} is not a PDF or an image; save it as PDF, or use ai.parse-v2 and ai.extract.`,
    );
  }
  const count = await countPages(source, context);
  const from = input.pageFrom ?? input.pages?.[0] ?? 0;
  const to = Math.min(input.pageTo ?? input.pages?.[1] ?? count, count - 1);
  const beyond = (input.pageIndices ?? [from]).find((pageIndex) => pageIndex >= count);
  if (beyond !== undefined) {
    throw new FailureError(
      'invalid_input',
      `${source.filename} has no page index ${beyond}; its pages are 0 to ${count - 1}.`,
    );
  }
  const pages = input.pageIndices ?? Array.from({ length: to - from + 1 }, (_, offset) => from + offset);
  if (!pages.length)
    throw new FailureError(
      'invalid_input',
      'No page is chosen; give the step an `if` that skips it when there is none.',
    );
  return [...new Set(pages)].sort((a, b) => a - b);
}
