import type { Ask } from '../../../../plan/ask.ts';
import type { JsonObject } from '../../../../plan/json.ts';
import type { Source } from '../../../documents/source.ts';
import { figure } from '../../../documents/text-format.ts';
import type { ToolContext } from '../../../tool-context.ts';
import { attachPages, inBatches } from '../page-images.ts';
import { instructions, listOf, record, repliesOf } from '../prompt.ts';
import { type Draft, offer, type ParsedPage } from './local-readers.ts';
import type { ModelPass, Reading } from './reading.ts';

const formats = {
  markdown: 'Write Markdown, with tables as Markdown tables.',
  plain: 'Write plain text, with a tab between the cells of a table.',
  html: 'Write an HTML fragment, with tables as table elements.',
};

export async function askTranscripts(
  source: Source,
  pages: ParsedPage[],
  reading: Reading,
  context: ToolContext,
): Promise<Ask[]> {
  const images = await attachPages(
    source,
    pages.map((page) => page.pageIndex),
    reading.vision,
    context,
  );
  const task = [
    'Transcribe every attached page in full and in reading order. Do not translate, correct or summarise.',
    formats[reading.format],
    'For a page without words, give an empty text.',
    ...(reading.languages.length ? [`Expect these languages: ${reading.languages.join(', ')}.`] : []),
  ];
  const legible = { type: 'boolean', description: 'False if it has words that you cannot make out.' };
  return asksAbout(images, reading.vision, task, { text: { type: 'string' }, legible });
}

export function takeTranscripts(pages: ParsedPage[], reading: Reading, context: ToolContext): void {
  const answers = answersByImage<{ text: string; legible: boolean }>(reading.vision, context);
  for (const [index, page] of pages.entries()) {
    const answer = answers.get(index);
    if (!answer?.legible)
      page.warnings.push(answer ? 'The vision model could not make it out.' : 'The vision model left it out.');
    const text = answer?.text.trim() ?? '';
    if (!answer || (!answer.legible && !text)) {
      if (page.status === 'no-text') page.status = 'unresolved';
      continue;
    }
    offer(page, { source: 'vision', text, status: !answer.legible ? 'unresolved' : text ? 'complete' : 'no-text' });
    page.open = !answer.legible;
  }
}

export async function askFigures(
  source: Source,
  { pictures }: Draft,
  pass: ModelPass,
  context: ToolContext,
): Promise<Ask[]> {
  const stored = pictures.flatMap(({ fileId }) => fileId ?? []);
  const images = stored.length
    ? stored
    : await attachPages(
        source,
        pictures.map((picture) => picture.pageIndex),
        pass,
        context,
      );
  const task = [
    'For every attached image, describe each figure in it in a sentence or two: photos, charts, diagrams, stamps and signatures.',
    'Text, tables and rules are not figures, so a list may be empty.',
  ];
  return asksAbout(images, pass, task, { figures: { type: 'array', items: { type: 'string' } } });
}

export function takeFigures(
  { pages, pictures }: Draft,
  pass: ModelPass,
  { format }: Reading,
  context: ToolContext,
): void {
  const answers = answersByImage<{ figures: string[] }>(pass, context);
  for (const [index, { pageIndex }] of pictures.entries()) {
    const page = pages[pageIndex] as ParsedPage;
    const figures = (answers.get(index)?.figures ?? []).map((text) => figure(text.replace(/<\/?figure>/g, ''), format));
    page.text = [page.text, ...figures].filter(Boolean).join('\n\n');
  }
}

function asksAbout(images: string[], pass: ModelPass, task: string[], answer: JsonObject): Ask[] {
  return inBatches(images, pass.pagesPerBatch).map((attachments) => ({
    ...pass.choice,
    instructions: instructions(task, pass.instructions),
    prompt: `The attached images are numbered from 1 to ${attachments.length}, in order. Answer for each.`,
    attachments,
    schema: record({ images: listOf({ number: { type: 'integer' }, ...answer }) }),
  }));
}

/** The answers to `asksAbout`, by each image's place among all that were sent. */
function answersByImage<Answer>({ pagesPerBatch }: ModelPass, context: ToolContext): Map<number, Answer> {
  const entries = repliesOf<{ images: (Answer & { number: number })[] }>(context).flatMap(({ images }, batch) =>
    images
      .filter(({ number }) => number >= 1 && number <= pagesPerBatch)
      .map((answer): [number, Answer] => [batch * pagesPerBatch + answer.number - 1, answer]),
  );
  return new Map(entries);
}
