import type { segment as definition } from '../../../plan/builtins/ai/pages.ts';
import type { Json } from '../../../plan/json.ts';
import type { Asking, InputOf, ToolContext } from '../../tool-context.ts';
import { askWindows, marksOf, pagesOf, partOf, type Start, startSchema } from './page-windows.ts';
import { instructions, listLabels, listOf, record } from './prompt.ts';

type Input = InputOf<typeof definition>;

const unknown = 'unknown';

export async function segment(input: Input, context: ToolContext): Promise<Json | Asking> {
  if (!context.resumed) return ask(input, context);
  const pages = pagesOf(input);
  const marks = marksOf<Start & { type: string }>(input, context, 'starts');
  const starts = marks.filter((mark, index) => mark.pageIndex !== marks[index - 1]?.pageIndex);
  const first = pages[0]?.pageIndex ?? 0;
  if (starts[0]?.pageIndex !== first) {
    const notes = 'The model marked no start on or before these pages.';
    starts.unshift({ pageIndex: first, type: unknown, heading: '', confidence: 'low', notes });
  }
  const documents = starts.map((start, index) => {
    const next = starts[index + 1]?.pageIndex ?? Number.POSITIVE_INFINITY;
    return {
      index,
      type: start.type,
      ...partOf(pages, start, next - 1, marks.includes(start) ? [start.pageIndex] : []),
    };
  });
  const byType = new Map<string, number>();
  for (const { type } of documents) byType.set(type, (byType.get(type) ?? 0) + 1);
  const unlabelled = byType.get(unknown) ?? 0;
  const needsReview = documents
    .filter(({ type, confidence }) => type === unknown || confidence === 'low')
    .map(({ index, type, page_range, notes }) => ({
      index,
      type,
      page_range,
      reason: type === unknown ? 'unlabelled' : 'low_confidence',
      notes,
    }));
  const summary = {
    total: documents.length,
    labelled: documents.length - unlabelled,
    unlabelled,
    lowConfidence: documents.filter(({ confidence }) => confidence === 'low').length,
    byType: Object.fromEntries(byType),
    needsReview,
  };
  return { documents, summary };
}

function ask({ documentTypes, rules, ...settings }: Input, context: ToolContext): Asking {
  const task = [
    'You get some consecutive pages of a bundle of separate documents. Mark the first page of every document that begins here, with its type.',
    'Two documents of one type may follow each other. Do not mark a page that continues the document before it.',
    `The types, with "${unknown}" for any other document:`,
    listLabels(documentTypes),
  ];
  const type = { type: 'string', enum: [...new Set([...documentTypes.map(({ name }) => name), unknown])] };
  return askWindows(settings, context, instructions(task, rules), record({ starts: listOf({ type, ...startSchema }) }));
}
