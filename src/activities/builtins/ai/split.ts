import type { split as definition } from '../../../plan/builtins/ai/pages.ts';
import type { Json } from '../../../plan/json.ts';
import type { Asking, InputOf, ToolContext } from '../../tool-context.ts';
import { askWindows, marksOf, pagesOf, partOf, type Start, startSchema } from './page-windows.ts';
import { instructions, listLabels, listOf, record } from './prompt.ts';

type Input = InputOf<typeof definition>;
type End = Omit<Start, 'heading'> & { name: string };

export async function split(input: Input, context: ToolContext): Promise<Json | Asking> {
  if (!context.resumed) return ask(input, context);
  const pages = pagesOf(input);
  const marks = marksOf<Start & { name: string }>(input, context, 'starts');
  const starts = [...new Map(marks.map((start) => [`${start.pageIndex} ${start.name}`, start])).values()];
  const ends = marksOf<End>(input, context, 'ends');
  const splits = starts.map((start) => {
    const { name, pageIndex } = start;
    const next = starts.find((other) => other.pageIndex > pageIndex)?.pageIndex ?? Number.POSITIVE_INFINITY;
    const isFollowed = starts.findLast((other) => other.pageIndex === pageIndex) !== start;
    // A section may end on the very page where another kind of section starts.
    const latest = starts.some((other) => other.pageIndex === next && other.name === name) ? next - 1 : next;
    const end = ends.find((mark) => mark.name === name && mark.pageIndex >= pageIndex && mark.pageIndex <= latest);
    if (!end) return { name, ...partOf(pages, start, isFollowed ? pageIndex : next - 1, [pageIndex]) };
    return {
      name,
      ...partOf(pages, start, end.pageIndex, [pageIndex, end.pageIndex]),
      end_evidence: { end_page: end.pageIndex, confidence: end.confidence, notes: end.notes },
    };
  });
  for (const { name, required } of input.sections) {
    if (required && !splits.some((found) => found.name === name))
      context.warn(`The required section "${name}" was not found.`);
  }
  return { splits, sections: Object.fromEntries(splits.map((found) => [found.name, found])) };
}

function ask(input: Input, context: ToolContext): Asking {
  const sections = input.sections.map(({ name, description, required, endHints }) => ({
    name,
    description: [
      description,
      required && '(Expected somewhere in the document.)',
      endHints?.length && `(Signs of its end: ${endHints.join('; ')})`,
    ]
      .filter(Boolean)
      .join(' '),
  }));
  const task = [
    'You get some consecutive pages of a document. Under starts, mark the pages where the sections below begin, in reading order.',
    'A mention in a table of contents, or a page that only continues a section, is not a start. A section may be absent.',
    "Under ends, mark a section's last page if the text shows that it ends there, even if it began on an earlier page than you see.",
    'The sections:',
    listLabels(sections),
  ];
  const start = { name: { type: 'string', enum: sections.map(({ name }) => name) }, ...startSchema };
  const end = Object.fromEntries(Object.entries(start).filter(([key]) => key !== 'heading'));
  return askWindows(
    input,
    context,
    instructions(task, input.rules),
    record({ starts: listOf(start), ends: listOf(end) }),
  );
}
