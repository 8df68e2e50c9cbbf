import type { classifyPages as definition } from '../../../plan/builtins/ai/pages.ts';
import type { Json } from '../../../plan/json.ts';
import type { Asking, InputOf, ToolContext } from '../../tool-context.ts';
import { askWindows, marksOf, pagesOf } from './page-windows.ts';
import { instructions, listLabels, listOf, record } from './prompt.ts';

export async function classifyPages(input: InputOf<typeof definition>, context: ToolContext): Promise<Json | Asking> {
  const labels = input.labels.map((label) => (typeof label === 'string' ? { name: label } : label));
  const names = labels.map(({ name }) => name);
  if (!context.resumed) {
    const task = [
      'List every page with the labels that apply to it. Judge each page alone; it may have none, one or several.',
      'The labels:',
      listLabels(labels),
    ];
    const page = { pageIndex: { type: 'integer' }, labels: { type: 'array', items: { type: 'string', enum: names } } };
    return askWindows(input, context, instructions(task, input.prompt), record({ pages: listOf(page) }));
  }
  const given = new Map<number, string[]>();
  for (const mark of marksOf<{ pageIndex: number; labels: string[] }>(input, context, 'pages')) {
    given.set(mark.pageIndex, [...(given.get(mark.pageIndex) ?? []), ...mark.labels]);
  }
  const pages = pagesOf(input).map(({ pageIndex }) => ({
    pageIndex,
    labels: names.filter((name) => given.get(pageIndex)?.includes(name)),
  }));
  const carrying = (name: string): number[] =>
    pages.filter((page) => page.labels.includes(name)).map((page) => page.pageIndex);
  return { pages, byLabel: Object.fromEntries(names.map((name) => [name, carrying(name)])) };
}
